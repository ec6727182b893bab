import { mount, type Component } from "svelte";
import { setLanguage } from "./i18n/language.svelte";
import { ipc } from "./ipc/commands";
import { connect } from "./ipc/events";
import { followZoomKeys } from "./ipc/zoom.svelte";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/code.css";

/** Shows `root` once it can hear events and knows its language, so that it misses nothing and never changes words. */
export async function boot(root: Component): Promise<void> {
  const [status] = await Promise.all([ipc.status(), connect(), followZoomKeys()]);
  setLanguage(status.language);
  mount(root, { target: document.body });
}
