import { until } from "./wait";
import { DriverError, request } from "./webdriver";

const elementKey = "element-6066-11e4-a52e-4f735466cecf";

// These run in the page. Like a person, they see only an open dialog while there is one.
const scope = `(document.querySelector("dialog[open]") ?? document.body)`;
const findControl = `
  const [selector, name] = arguments;
  const nameOf = (control) => (control.ariaLabel ?? (control.labels?.[0] ?? control).innerText).trim();
  const usable = [...${scope}.querySelectorAll(selector)].filter((each) => !each.disabled && each.offsetParent);
  const found = usable.find((each) => nameOf(each) === name) ?? usable.find((each) => nameOf(each).startsWith(name));
  found?.scrollIntoView({ block: "nearest" });
  return found;`;

/** One of the app's web views. Controls are found by the names that a person sees or hears. */
export class Window {
  constructor(
    private readonly session: string,
    readonly handle: string,
  ) {}

  async #send(path: string, body?: object) {
    await request(`${this.session}/window`, { handle: this.handle });
    return request(`${this.session}/${path}`, body);
  }

  /** Runs a function body in the page, and waits for it if it gives a promise. */
  evaluate = (script: string, ...args: unknown[]) => this.#send("execute/sync", { script, args });

  text = (): Promise<string> => this.evaluate(`return ${scope}.innerText`);

  async sees(text: string): Promise<void> {
    await until(`the words "${text}"`, async () => {
      const shown = await this.text();
      if (!shown.includes(text)) throw new Error(`The window shows:\n${shown}`);
      return true;
    });
  }

  async #find(selector: string, name: string): Promise<string | undefined> {
    const element = await this.evaluate(findControl, selector, name);
    return element?.[elementKey];
  }

  canClick = async (name: string) => Boolean(await this.#find("button", name));

  offers = (name: string) => until(`the button "${name}"`, () => this.canClick(name));

  async #act(selector: string, name: string, action: (element: string) => Promise<unknown>): Promise<void> {
    let tried = false;
    await until(`the control "${name}"`, async () => {
      try {
        const element = await this.#find(selector, name);
        if (!element) throw new Error(`The window shows:\n${await this.text()}`);
        tried = true;
        await action(element);
      } catch (error) {
        // An answer closes its dialog, at times before the driver has reported the click.
        if (!(tried && error instanceof DriverError && error.code === "no such window")) throw error;
      }
      return true;
    });
  }

  /** The driver aims its pointer as if the page were not zoomed, so a zoomed page clicks the element itself. */
  async #click(element: string): Promise<void> {
    const zoomed = `if (!localStorage.zoom) return false; arguments[0].focus(); arguments[0].click(); return true;`;
    if (!(await this.evaluate(zoomed, { [elementKey]: element }))) await this.#send(`element/${element}/click`, {});
  }

  click = (name: string) =>
    this.#act("button, input[type=checkbox], input[type=radio]", name, (element) => this.#click(element));

  async isTicked(name: string): Promise<boolean> {
    return this.#send(`element/${await until(`the tick "${name}"`, () => this.#find("input", name))}/selected`);
  }

  /** Replaces a field's text in one insertion, as pasting or an input method does. */
  fill(name: string, text: string): Promise<void> {
    return this.#act("input, textarea", name, async (element) => {
      await this.#click(element);
      await this.evaluate(
        `document.activeElement.select(); document.execCommand("insertText", false, arguments[0])`,
        text,
      );
    });
  }

  choose(name: string, value: string): Promise<void> {
    return this.#act("select", name, async (element) => {
      const option = await this.#send(`element/${element}/element`, {
        using: "css selector",
        value: `[value="${value}"]`,
      });
      await this.#send(`element/${option[elementKey]}/click`, {});
    });
  }

  screenshot = async () => Buffer.from(await this.#send("screenshot"), "base64");
}
