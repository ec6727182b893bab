import { showPage } from "../../popup/page";
import Welcome from "../../popup/Welcome.svelte";

showPage(Welcome);
