import type { EventEmitter } from "node:events";
import { Message, sessionBus } from "@jellybrick/dbus-next";

export interface Target {
  destination: string;
  path: string;
}

/** A connection to the test's own session bus. */
export class Bus {
  readonly connection: ReturnType<typeof sessionBus>;
  #closed = false;

  constructor(busAddress: string) {
    this.connection = sessionBus({ busAddress });
    // Calls still arrive after `close`, and answering one throws. The first handler takes them.
    this.connection.addMethodHandler(() => this.#closed);
  }

  close(): void {
    this.#closed = true;
    // A daemon that ends before it has read everything resets the connection. The library's types omit that event.
    (this.connection as EventEmitter).on("error", () => undefined);
    this.connection.disconnect();
  }

  /** `method` is the interface and the member, as in `org.freedesktop.DBus.ListNames`. */
  async call<Answer>(target: Target, method: string, signature = "", ...body: unknown[]): Promise<Answer> {
    const dot = method.lastIndexOf(".");
    const message = new Message({
      ...target,
      interface: method.slice(0, dot),
      member: method.slice(dot + 1),
      signature,
      body,
    });
    return (await this.connection.call(message))?.body as Answer;
  }

  async property<Value = string>(target: Target, owner: string, name: string): Promise<Value> {
    return (await this.call<[{ value: Value }]>(target, "org.freedesktop.DBus.Properties.Get", "ss", owner, name))[0]
      .value;
  }

  async processOf(name: string): Promise<number> {
    const daemon = { destination: "org.freedesktop.DBus", path: "/org/freedesktop/DBus" };
    return (await this.call<[number]>(daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", "s", name))[0];
  }

  async lockKeyring(): Promise<void> {
    const service = { destination: "org.freedesktop.secrets", path: "/org/freedesktop/secrets" };
    const [keyring] = await this.call<[string]>(service, "org.freedesktop.Secret.Service.ReadAlias", "s", "default");
    await this.call(service, "org.freedesktop.Secret.Service.Lock", "ao", [keyring]);
  }

  /** How many secrets the keyring holds. */
  async secretCount(): Promise<number> {
    const keyring = { destination: "org.freedesktop.secrets", path: "/org/freedesktop/secrets/aliases/default" };
    return (await this.property(keyring, "org.freedesktop.Secret.Collection", "Items")).length;
  }
}
