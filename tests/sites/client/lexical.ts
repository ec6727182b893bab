import { registerPlainText } from "@lexical/plain-text";
import { $createParagraphNode, $getRoot, createEditor } from "lexical";
import type { Mount } from "./editors";

export const mount: Mount = (place, onDraft) => {
  const root = place.appendChild(document.createElement("div"));
  Object.assign(root, { className: "chat-input-editor", contentEditable: "true", ariaLabel: "Message" });
  const editor = createEditor({ onError: reportError });
  const clear = () => editor.update(() => void $getRoot().clear().append($createParagraphNode()));
  editor.setRootElement(root);
  registerPlainText(editor);
  editor.registerTextContentListener(onDraft);
  clear();
  return clear;
};
