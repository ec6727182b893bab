import { LanguageDescription, type Language } from "@codemirror/language";
import { languages } from "@codemirror/language-data";

/** Loads the grammar for a file's name, if there is one. */
export async function languageOf(name: string): Promise<Language | undefined> {
  const support = await LanguageDescription.matchFilename(languages, name.replace(/\.svelte$/, ".html"))?.load();
  return support?.language;
}
