import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { App } from "./app";

export type Files = Record<string, string | Buffer>;

/** A scratch folder. */
export class Project {
  readonly root: string;

  constructor(
    private readonly app: App,
    readonly name: string,
    files: Files = {},
  ) {
    this.root = join(mkdtempSync(join(app.desktop.home, "work-")), name);
    mkdirSync(this.root);
    for (const [path, content] of Object.entries(files)) this.write(path, content);
  }

  write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), content);
  }

  bytes = (path: string) => readFileSync(join(this.root, path));

  read = (path: string) => (existsSync(join(this.root, path)) ? this.bytes(path).toString() : undefined);

  /** Adds it from the command line. The window learns of that when it gets the focus back. */
  async add(): Promise<this> {
    await this.app.cli("projects", "add", this.root);
    await this.app.main.evaluate(`dispatchEvent(new Event("focus"))`);
    return this;
  }

  async show(tab: string): Promise<void> {
    await this.app.main.click(this.name);
    await this.app.main.sees(this.root);
    await this.app.main.click(tab);
  }
}
