import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

function readText(path: string): string {
  return readFileSync(new URL(path, import.meta.url), "utf-8");
}

await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(readText("../syntaxes/deriv.tmLanguage.json"), "deriv.json"),
}).loadGrammar("source.deriv");

/** The tokens of `line` whose innermost scope starts with `scope`. */
function findTokens(line: string, scope: string): string[] {
  const tokens = grammar?.tokenizeLine(line, textmate.INITIAL).tokens ?? [];
  return tokens
    .filter((token) => token.scopes.at(-1)?.startsWith(scope))
    .map((token) => line.slice(token.startIndex, token.endIndex).trim());
}

test("every keyword that the parser knows is highlighted", () => {
  const keywords = readText("../../../grammar/derivation.words")
    .split("\n")
    .filter((line) => /^(given|let|where|wrt|derivation|expect|row) /.test(line))
    .flatMap((line) => line.split(" ").slice(1))
    .map((spelling) => spelling.replaceAll("_", " "));
  assert.ok(keywords.length > 30);
  for (const keyword of keywords) {
    assert.deepEqual(findTokens(`${keyword} x`, "keyword.control"), [keyword]);
  }
});

test("a row has functions, numbers, a citation and a comment", () => {
  const row = String.raw`  = sum_{j=1}^d \log letter_j / 2.5 + 5\%  by log-product  # why`;
  assert.deepEqual(findTokens(row, "support.function"), ["sum", String.raw`\log`]);
  assert.deepEqual(findTokens(row, "constant.numeric"), ["1", "2.5", "5"]);
  assert.deepEqual(findTokens(row, "string"), ["log-product"]);
  assert.deepEqual(findTokens(row, "comment"), ["# why"]);
  assert.deepEqual(findTokens("letter = 1", "keyword.control"), []);
});
