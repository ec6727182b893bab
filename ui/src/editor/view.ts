// Loaded when the user first edits something.

import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { languageOf } from "../diff/grammars";
import { styles } from "../diff/syntax";
import { runs } from "../parts/invisible";

export interface EditorOptions {
  text: string;
  /** A file's name, which chooses the grammar. */
  name: string;
  label: string;
  /** The line to start at. With none, the cursor is at the end and lines have no numbers. */
  line?: number;
  /** The numbers of the lines to mark as added. */
  added?: number[];
  onchange: (text: string, line: number) => void;
  ondone: () => void;
}

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontSize: "12px", lineHeight: "20px", fontVariantLigatures: "none" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "var(--panel)", color: "var(--muted)" },
  ".cm-added": { background: "var(--good-soft)" },
});

/** Spells out what the diff does, so that nothing hides in the editor either. */
const invisibles = highlightSpecialChars({
  addSpecialChars: /(?![\t\n \u3000]|\ufe0f)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/u,
  render: (code) =>
    Object.assign(document.createElement("span"), {
      className: "spelled",
      textContent: runs(String.fromCodePoint(code))[0]?.text,
    }),
});

function addedLines(numbers: number[]) {
  const mark = Decoration.line({ class: "cm-added" });
  return StateField.define({
    create: ({ doc }) =>
      Decoration.set(
        numbers.filter((number) => number <= doc.lines).map((number) => mark.range(doc.line(number).from)),
      ),
    update: (marks, { changes }) => marks.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });
}

export function openEditor(parent: HTMLElement, options: EditorOptions): EditorView {
  const { text, name, label, line, added = [], onchange, ondone } = options;
  const done = () => (ondone(), true);
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      // A CR inside a line is a character of the file's, and must come back as it went in.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorView.cspNonce.of(document.querySelector("style")?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.lineWrapping,
      EditorView.updateListener.of(({ docChanged, state: { doc, selection } }) => {
        if (docChanged) onchange(doc.toString(), doc.lineAt(selection.main.head).number);
      }),
      indentUnit.of(/^(\t| {2,4})(?=[^\s*])/m.exec(text)?.[1] ?? "  "),
      // Tab is left to move the focus. Ctrl+] and Ctrl+[ indent.
      keymap.of([
        { key: "Mod-Enter", run: done, stopPropagation: true },
        { key: "Mod-s", run: done },
        { key: "Enter", run: insertNewlineKeepIndent },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      history(),
      bracketMatching(),
      syntaxHighlighting(styles),
      line === undefined ? [] : lineNumbers(),
      addedLines(added),
      invisibles,
      theme,
    ],
  });
  const { doc } = view.state;
  const anchor = line === undefined ? doc.length : doc.line(Math.min(line, doc.lines)).to;
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
  void languageOf(name).then(
    (language) => language && view.dispatch({ effects: StateEffect.appendConfig.of(language) }),
  );
  return view;
}
