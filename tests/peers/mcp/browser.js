// What a person's browser does with a page for signing in.

/** Follows refreshes and redirects until one leads to `destination`, and gives that address. `see` gets each page. */
export async function browse(start, destination, see = () => {}) {
  let url = new URL(start);
  while (!url.href.startsWith(destination)) {
    const response = await fetch(url, { redirect: "manual" });
    const page = await response.text();
    const next = response.headers.get("location") ?? response.headers.get("refresh")?.split("url=")[1];
    if (!next) throw new Error(`The page ended with ${response.status}: ${page.replace(/[^]*<main>/, "")}`);
    see(page);
    url = new URL(next, url);
  }
  return url;
}

/** Goes through the page that `codedrop mcp login` names, and back to its port. */
export async function signIn(page) {
  await fetch(await browse(page, new URL(page).searchParams.get("redirect_uri")));
}
