import ApprovalWindow from "./approval/ApprovalWindow.svelte";
import { boot } from "./boot";

void boot(ApprovalWindow);
