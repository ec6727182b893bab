/**
 * The format of a site file: all that the extension knows about one chat site.
 *
 * The bundled sites, the sites that a user teaches and the files that they import all have it. A file is only data.
 * It holds no code and no regular expression, and its selectors are ones that a page can match quickly.
 */
import * as z from "zod/mini";
import { DECODER_NAMES } from "../decoders/names";
import { selectorFault } from "./selector";

const MAX_SELECTOR_CHARS = 1000;
const MAX_LIST_LENGTH = 16;
const MIN_MESSAGE_CHARS = 2000;
const MAX_MESSAGE_CHARS = 10_000_000;

function described<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

const text = (max: number) => z.string().check(z.minLength(1), z.maxLength(max));
const list = <Item extends z.ZodMiniType>(item: Item) => z.array(item).check(z.maxLength(MAX_LIST_LENGTH));
const size = () => z.int().check(z.minimum(MIN_MESSAGE_CHARS), z.maximum(MAX_MESSAGE_CHARS));
const attribute = () => text(100).check(z.regex(/^[a-z][a-z0-9-]*$/, "must be an attribute's name, in lower case"));

function selector(description: string) {
  const isUsable = z.superRefine((value: string, context) => {
    const fault = value.length <= MAX_SELECTOR_CHARS && selectorFault(value);
    if (fault) context.addIssue({ code: "custom", message: fault, input: value });
  });
  return described(z.optional(text(MAX_SELECTOR_CHARS).check(isUsable)), description);
}

function isOrigin(value: string): boolean {
  return /^https?:\/\/[\w.:[\]-]+$/.test(value) && URL.canParse(value) && new URL(value).origin === value;
}

const selectorsSchema = z.strictObject({
  composer: selector("The box in which the user writes."),
  send: selector("The Send button. It must not match while the button means Stop."),
  stop: selector("The Stop button."),
  writing: selector("Matches somewhere in the page while a reply is being written, if Stop is not the only sign."),
  request: selector("One message from the user."),
  reply: selector("One reply from the model."),
  body: selector("The rendered Markdown inside a reply. Without it, all of the reply is read."),
  thinking: selector("The model's thinking inside a reply, which is never read."),
  codeBlock: selector("A code block inside a reply, with its header. `pre` and the usual code editors always count."),
  codeHeader: selector("The parts of a code block that are not its code."),
  copy: selector("A reply's Copy button: the first match in or after the reply, outside its code blocks."),
  copyMenu: selector("The button in a reply that opens the menu in which Copy is. `copy` then matches in the page."),
  finished: selector("Matches in or after a reply only once it is drawn in full, on a site whose drawing lags."),
  rivals: selector("Holds the replies between which the site asks the user to choose."),
  limitNotice: selector("A notice of a ban or a spent quota, whatever its words."),
  captcha: selector("A captcha."),
});

const attachmentSchema = z.strictObject({
  by: described(z.enum(["input", "paste"]), "Whether a file goes into a file input, or is pasted into the composer."),
  input: selector("The file input. Without it, any that takes text files."),
  afterChars: described(size(), "A result that is longer than this goes as a file."),
  maxChars: described(size(), "The longest file that the site's model is known to read whole."),
});

export const siteSchema = z.strictObject({
  $schema: z.optional(text(300)),
  format: described(z._default(z.literal(1), 1), "The version of this format."),
  id: described(
    text(300).check(z.regex(/^[\w.:/[\]-]+$/, "may hold only letters, digits and . : / _ - [ ]")),
    "The name under which the site's chats are stored.",
  ),
  name: described(text(100), "The name that people see."),
  origins: described(
    list(text(300).check(z.refine(isOrigin, "must be like https://chat.example.com or http://localhost:8080"))).check(
      z.minLength(1),
    ),
    "Where the site is served: scheme, host and any port, with no path.",
  ),
  newChatPath: described(
    z._default(text(300).check(z.regex(/^\/(?![/\\])[^\s\\]*$/, "must be a path on the site, such as /new")), "/"),
    "The address of a new chat, from its first slash on.",
  ),
  chatIdAfter: described(
    z._default(list(text(100)), []),
    "What stands before a chat's id in its address, such as `/c/`, `#/chat/` or `?id=`. Empty if chats have no id.",
  ),
  notChatIds: described(z._default(list(text(100)), []), "Words in the place of an id that name no one chat."),
  maxChars: described(z._default(size(), 30_000), "The most characters that one message may have."),
  attachment: described(z.optional(attachmentSchema), "How the site takes a text file, if it is known to."),
  selectors: described(
    z._default(selectorsSchema, {}),
    "CSS selectors. Each may be a list, to cover every form of the page that the site serves.",
  ),
  replyIdAttributes: described(
    z._default(list(attribute()), []),
    "Attributes, on a reply or inside it, that hold the id which its stream gives.",
  ),
  codeSourceAttribute: described(
    z.optional(attribute()),
    "An attribute, at a code block, that holds all of its source.",
  ),
  decoder: described(z.optional(z.enum(DECODER_NAMES)), "The bundled decoder that reads the site's reply stream."),
});

/** A site, with the defaults filled in. */
export type Site = z.output<typeof siteSchema>;
export type Selectors = Site["selectors"];
