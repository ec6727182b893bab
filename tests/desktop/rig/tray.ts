import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { DBusError, Message, Variant } from "@jellybrick/dbus-next";
import type { Bus, Target } from "./bus";
import { until } from "./wait";

const itemInterface = "org.kde.StatusNotifierItem";

type Layout = [revision: number, [id: number, unknown, { value: [id: number, { label?: { value: string } }] }[]]];

/** The desktop's side of the tray and of notifications, by the protocols that a panel speaks. */
export class Tray {
  readonly notifications: { title: string; body: string }[] = [];
  #item!: Target;

  constructor(private readonly bus: Bus) {}

  async offer(): Promise<void> {
    const { connection } = this.bus;
    connection.addMethodHandler((message) => {
      const answer = this.#answer(message);
      if (answer) connection.send(Message.newMethodReturn(message, ...answer));
      return Boolean(answer);
    });
    await connection.requestName("org.kde.StatusNotifierWatcher", 0);
    await connection.requestName("org.freedesktop.Notifications", 0);
  }

  #answer({ member, sender, body }: Message): [string, unknown[]] | undefined {
    switch (member) {
      case "RegisterStatusNotifierItem":
        this.#item = { destination: String(sender), path: String(body[0]) };
        return ["", []];
      case "GetAll":
        return ["a{sv}", [{ IsStatusNotifierHostRegistered: new Variant("b", true) }]];
      case "Notify":
        return ["u", [this.notifications.push({ title: String(body[3]), body: String(body[4]) })]];
    }
  }

  async #menu() {
    const menu = { ...this.#item, path: await this.bus.property(this.#item, itemInterface, "Menu") };
    const [, [, , children]] = await this.bus.call<Layout>(menu, "com.canonical.dbusmenu.GetLayout", "iias", 0, -1, []);
    const entries = children.map(({ value: [id, { label }] }) => ({ id, label: label?.value ?? "" }));
    return { menu, entries: entries.filter(({ label }) => label) };
  }

  /** Waits for the notification with these words, and clicks it. */
  async clickNotification(title: string, body: string): Promise<void> {
    const id = await until(`the notification "${body}"`, () => {
      const at = this.notifications.findLastIndex((shown) => shown.title === title && shown.body === body);
      if (at < 0) throw new Error(`There are: ${JSON.stringify(this.notifications)}`);
      return at + 1;
    });
    const service = "org.freedesktop.Notifications";
    this.bus.connection.send(
      Message.newSignal("/org/freedesktop/Notifications", service, "ActionInvoked", "us", [id, "default"]),
    );
  }

  labels = (): Promise<string[]> =>
    this.#menu().then(
      ({ entries }) => entries.map(({ label }) => label),
      () => [],
    );

  /** The picture that the tray shows. */
  async icon(): Promise<string> {
    const property = (name: string) => this.bus.property(this.#item, itemInterface, name);
    return readFile(join(await property("IconThemePath"), `${await property("IconName")}.png`), "base64");
  }

  async click(label: string): Promise<void> {
    await until(`"${label}" in the tray`, async () => {
      const { menu, entries } = await this.#menu();
      const id = entries.find((entry) => entry.label.startsWith(label))?.id;
      if (id === undefined) return false;
      try {
        await this.bus.call(menu, "com.canonical.dbusmenu.Event", "isvu", id, "clicked", new Variant("i", 0), 0);
      } catch (error) {
        // Quit can end the app before it has replied.
        if (!(error instanceof DBusError && error.type === "org.freedesktop.DBus.Error.NoReply")) throw error;
      }
      return true;
    });
  }
}
