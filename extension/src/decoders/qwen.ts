import { readEvents } from "../stream/events";
import { at, textAt } from "../stream/json";
import type { Decoder, Ending, Reply } from "../stream/reply";

export const decode: Decoder = (chunks, closed = false) => {
  const { events, damaged } = readEvents(chunks);
  const reply: Reply = { text: "", ending: "unreadable" };
  let fault: Ending | undefined;

  for (const { data } of events) {
    reply.id ??= textAt(data, "response.created", "response_id") ?? textAt(data, "response_id");
    const error = at(data, "error");
    if (error) fault = endingOfError(JSON.stringify(error));

    const choice = at(data, "choices", 0);
    if (at(choice, "finish_reason") === "length") fault = "cutOff";
    if (at(choice, "finish_reason") === "content_filter") fault = "filtered";
    const phase = textAt(choice, "delta", "phase");
    if (phase === "answer") {
      reply.text += textAt(choice, "delta", "content") ?? "";
      // The site may leave out `finished`, or go on after it, so the end of the body decides where it was seen.
      reply.ending = closed || at(choice, "delta", "status") === "finished" ? "complete" : "dropped";
    } else if (phase !== undefined && reply.ending === "unreadable") {
      reply.ending = "dropped";
    }
  }
  return { ...reply, ending: fault ?? (damaged ? "dropped" : reply.ending) };
};

function endingOfError(error: string): Ending {
  if (/limit|quota/i.test(error)) return "limit";
  return /inspection|inappropriate/i.test(error) ? "filtered" : "refused";
}
