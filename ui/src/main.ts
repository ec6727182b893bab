import { boot } from "./boot";
import MainWindow from "./window/MainWindow.svelte";

void boot(MainWindow);
