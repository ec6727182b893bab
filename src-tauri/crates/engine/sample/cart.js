// Prices are in cents.
export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}

export function isEmpty(items) {
  return items.length === 0;
}

export function format(cents) {
  return "$" + cents / 100;
}
