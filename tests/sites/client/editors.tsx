import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Schema } from "prosemirror-model";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import { useEffect, useRef } from "react";
import { setup } from "./setup";

export interface EditorProps {
  draft: string;
  onDraft(draft: string): void;
  attributes: Record<string, string>;
}

/** An editor from a script of its own. It gives the function that empties it. */
export type Mount = (place: HTMLElement, onDraft: EditorProps["onDraft"]) => () => void;

declare const OWN_EDITOR: { mount: Mount };

const asProps = ({ class: className, ...rest }: EditorProps["attributes"]) => ({ className, ...rest });

const schema = new Schema({
  nodes: {
    doc: { content: "paragraph+" },
    paragraph: { content: "text*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    text: {},
  },
});

function stateOf(text: string): EditorState {
  const paragraphs = text.split("\n").map((line) => schema.node("paragraph", null, line ? schema.text(line) : []));
  return EditorState.create({ doc: schema.node("doc", null, paragraphs), plugins: [keymap(baseKeymap)] });
}

const textOf = ({ doc }: EditorState) => doc.children.map(({ textContent }) => textContent).join("\n");

export function ProseMirror({ draft, onDraft, attributes }: EditorProps) {
  const place = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  useEffect(() => {
    view.current ??= new EditorView(place.current, {
      state: stateOf(draft),
      attributes: { ...attributes, "aria-label": "Message" },
      dispatchTransaction(this: EditorView, transaction) {
        this.updateState(this.state.apply(transaction));
        if (transaction.docChanged) onDraft(textOf(this.state));
      },
    });
    const clear = () => view.current?.updateState(stateOf(""));
    addEventListener("stand-in:sent", clear);
    return () => removeEventListener("stand-in:sent", clear);
  }, []);
  return <div ref={place} className="editor" />;
}

export function Textarea({ draft, onDraft, attributes }: EditorProps) {
  return (
    <div className="editor">
      <textarea
        {...asProps(attributes)}
        aria-label="Message"
        value={draft}
        onChange={({ target }) => onDraft(target.value.slice(0, setup.composerLimit))}
      />
      <div className="measure">{draft}</div>
    </div>
  );
}

/** An editor of no known make, which learns of text only from `input` events. */
export function Editable({ draft, onDraft, attributes }: EditorProps) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => void (draft === "" && box.current?.replaceChildren()), [draft]);
  const read = () => [...(box.current?.childNodes ?? [])].map(({ textContent }) => textContent).join("\n");
  return (
    <div className="editor">
      <div ref={box} contentEditable {...asProps(attributes)} aria-label="Message" onInput={() => onDraft(read())} />
    </div>
  );
}

export function OwnEditor({ onDraft }: EditorProps) {
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!place.current) return;
    const clear = OWN_EDITOR.mount(place.current, onDraft);
    addEventListener("stand-in:sent", clear);
    return () => removeEventListener("stand-in:sent", clear);
  }, []);
  return <div ref={place} className="editor" />;
}
