import { call, command, edit, write } from "./replies";

/** What the model says, then its calls. */
type Reply = [string, ...string[]];

const cart = `import { rateFor } from "./tax.js";

/** What a customer is about to buy. Prices are in cents. */
export class Cart {
  #items = new Map();

  add(product, quantity = 1) {
    this.#items.set(product.id, { product, quantity });
  }

  remove(id) {
    this.#items.delete(id);
  }

  get subtotal() {
    const items = [...this.#items.values()];
    return items.reduce((sum, item) => sum + item.product.price * item.quantity, 0);
  }

  total(country) {
    return this.subtotal * (1 + rateFor(country));
  }
}
`;

const cartTest = `import assert from "node:assert";
import test from "node:test";
import { Cart } from "../src/cart.js";

test("adding a product twice counts both", () => {
  const cart = new Cart();
  cart.add({ id: 1, price: 999 });
  cart.add({ id: 1, price: 999 });
  assert.equal(cart.total("DE"), 2378);
});
`;

/** A small project with a failing test. */
export const shop = {
  "package.json": `{ "type": "module" }\n`,
  "src/cart.js": cart,
  "src/tax.js": `export const rateFor = (country) => ({ DE: 0.19, CN: 0.13 })[country] ?? 0;\n`,
  "test/cart.test.js": cartTest,
  "CHANGELOG.md": "# Changes\r\n\r\n- Add the cart.\r\n",
};

const mends: [string, string][] = [
  [
    "    this.#items.set(product.id, { product, quantity });",
    "    const held = this.#items.get(product.id)?.quantity ?? 0;\n    this.#items.set(product.id, { product, quantity: held + quantity });",
  ],
  ["this.subtotal * (1 + rateFor(country));", "Math.round(this.subtotal * (1 + rateFor(country)));"],
];

export const mendedCart = mends.reduce((text, [search, replace]) => text.replace(search, replace), cart);

export const runTests = command("node --test test/cart.test.js");

export const mend: Reply = [
  "Adding a product twice replaced its quantity, and totals could hold fractions of a cent. This mends both.",
  ...mends.map(([search, replace]) => edit("src/cart.js", search, replace)),
  edit("CHANGELOG.md", "- Add the cart.", "- Add the cart.\n- Count a product that is added twice."),
  runTests,
];

export const longPath = `文档/${"第三季度产品需求评审会议纪要与后续行动事项".repeat(2)}/${"购物车结算流程改进方案的最终确认版本".repeat(2)}.md`;

/** A step with one of each kind of change. */
export const tidy: Reply = [
  "整理项目结构：删除过时的文档，并添加价格格式化。",
  call("delete_file", { path: longPath }),
  call("rename_file", { path: "src/tax.js", to: "src/rates.js" }),
  write(
    "src/price.ts",
    `// 价格以分为单位\u202e\nexport const yuan = (fen: number): string => \`¥\${(fen / 100).toFixed(2)}\`;`,
  ),
  write(".env", "MODE=test\n"),
];
