import { mount, type Component } from "svelte";
import "../theme.css";
import "./popup.css";
import { language } from "../i18n";
import { keepFresh } from "./state";

/** Draws one of the extension's own pages. */
export function showPage(page: Component): void {
  language.subscribe((language) => (document.documentElement.lang = language));
  void keepFresh();
  mount(page, { target: document.body });
}
