// Asks the server at the second argument through a vendor's official SDK, in the API that the first names, and prints
// the reply that the SDK has put together.
const [api, baseURL] = process.argv.slice(2);
const { default: Vendor } = await import(api === "messages" ? "@anthropic-ai/sdk" : "openai");
const sdk = new Vendor({
  baseURL: api === "messages" ? new URL(baseURL).origin : baseURL,
  apiKey: "none",
  maxRetries: 0,
});
const messages = [{ role: "user", content: "go" }];

const askers = {
  async chat() {
    const { choices, usage } = await sdk.chat.completions.stream({ model: "small", messages }).finalChatCompletion();
    const { content, tool_calls: calls } = choices[0].message;
    const each = calls.map((call) => [call.function.name, JSON.parse(call.function.arguments)]);
    return { text: content, calls: each, output: usage.completion_tokens };
  },
  async responses() {
    const { output, usage } = await sdk.responses.stream({ model: "small", input: messages }).finalResponse();
    const calls = output.filter(({ type }) => type === "function_call");
    const text = output.find(({ type }) => type === "message").content[0].text;
    return { text, calls: calls.map((call) => [call.name, JSON.parse(call.arguments)]), output: usage.output_tokens };
  },
  async messages() {
    const { content, usage } = await sdk.messages.stream({ model: "small", max_tokens: 100, messages }).finalMessage();
    const calls = content.filter(({ type }) => type === "tool_use").map(({ name, input }) => [name, input]);
    return { text: content.find(({ type }) => type === "text").text, calls, output: usage.output_tokens };
  },
};
console.log(JSON.stringify(await askers[api]()));
