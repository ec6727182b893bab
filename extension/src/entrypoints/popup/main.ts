import { mount } from "svelte";
import "../../theme.css";
import "../../popup/popup.css";
import { language } from "../../i18n";
import Popup from "../../popup/Popup.svelte";

language.subscribe((language) => (document.documentElement.lang = language));
mount(Popup, { target: document.body });
