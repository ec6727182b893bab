import { showPage } from "../../popup/page";
import Popup from "../../popup/Popup.svelte";

showPage(Popup);
