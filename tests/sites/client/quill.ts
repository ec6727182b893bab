import Quill from "quill/core";
import type { Mount } from "./editors";

export const mount: Mount = (place, onDraft) => {
  const quill = new Quill(place.appendChild(document.createElement("div")));
  quill.root.setAttribute("aria-label", "Message");
  quill.on("text-change", () => onDraft(quill.getText().replace(/\n$/, "")));
  return () => void quill.setText("");
};
