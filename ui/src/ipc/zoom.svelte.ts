import { getCurrentWebview } from "@tauri-apps/api/webview";

export const zoomLevels = [80, 90, 100, 110, 125, 150, 175, 200];

const key = "zoom";
let current = $state(zoomLevels.find((level) => String(level) === localStorage.getItem(key)) ?? 100);

/** Gives the zoom in percent. It is kept, because each approval dialog is a new window. */
export const zoom = () => current;

export async function setZoom(level: number): Promise<void> {
  current = level;
  localStorage.setItem(key, String(level));
  await getCurrentWebview().setZoom(level / 100);
}

export async function followZoomKeys(): Promise<void> {
  window.addEventListener("keydown", (event) => {
    const at = zoomLevels.indexOf(current);
    const level = { "+": zoomLevels[at + 1], "=": zoomLevels[at + 1], "-": zoomLevels[at - 1], "0": 100 }[event.key];
    if (level && (event.ctrlKey || event.metaKey)) void setZoom(level);
  });
  if (current !== 100) await setZoom(current);
}
