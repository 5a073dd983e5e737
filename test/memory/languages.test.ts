import { expect, test } from "vitest";
import { memoryStore } from "../../src/sdk/testing.js";
import { note, open } from "../support/ledgers.js";
import { Project, scratchFolder } from "../support/scratch.js";

/** A text, and queries in which no word has the form that the text has. */
const TEXTS = [
  ["Миграция базы данных упала ночью", "миграции", "база", "упал"],
  ["Ёлки стоят в новом офисе", "елка", "новый"],
  ["Виправили помилку у черзі", "помилки"],
  ["Die Bäume werden täglich geprüft", "Baum", "tägliche"],
  ["Neue Wege für Anfragen", "Weg", "neuen"],
  ["Les journaux ont été créés hier", "journal", "créer"],
  ["Pagamos colas para los envíos", "pagar", "enviar"],
  ["As filas estão lendo mensagens", "mensagem"],
  ["Le reti sono lente", "rete"],
  ["De bomen zijn verwijderd", "boom"],
  ["Filerna är borta", "filer"],
  ["İşler dosyalarda tutuluyor", "dosyası", "işleri"],
  ["Kami menghapus tabel lama", "dihapus"],
  ["Bilerne holder udenfor", "bilen"],
  ["Båtene ligger ute", "båten"],
  ["A házakban nincs áram", "házban"],
  ["Casele sunt goale", "casa"],
  ["Virheet löytyvät lokista", "lokissa"],
  ["Naprawiono połączenia z serwerem", "połączenie"],
  ["Τα σφάλματα της βάσης", "σφάλμα", "ΒΑΣΗ"],
  ["फ़ाइलों को हटाया", "फ़ाइलें"],
  ["فشل الاتصال بالخادم والقاعدة", "خادم", "اتصال", "لقاعدة", "للخادم", "خَادِم"],
  ["حذفنا بيانات قديمة", "البيانات", "وبالبيانات"],
  ["השגיאה נמצאה בשרת", "שרת", "והשרת", "שגיאה"],
  ["큐에서 값을 읽었다", "큐", "값", "값이", "큐는"],
];

async function holding(texts) {
  const ledger = await open({ store: memoryStore(), cwd: scratchFolder() });
  await ledger.append(texts.map(note));
  return async (query, options) => (await ledger.recall({ query, ...options })).hits.map(({ text }) => text);
}

test.each(TEXTS)("%s is found by other forms of its words, among all languages", async (text, ...queries) => {
  const found = await holding(TEXTS.map(([other]) => other));
  for (const query of queries) expect([query, (await found(query))[0]]).toEqual([query, text]);
});

test("the form that was asked for ranks above a rarer one", async () => {
  const found = await holding(["база упала", "база растёт", "база пуста", "базами займёмся"]);
  expect((await found("база")).indexOf("базами займёмся")).toBe(3);
});

test("other languages' endings are not taken from English sentences, or syllables from longer words", async () => {
  const found = await holding(["Take care with the cache", "값비싼 서버", "Ошибка в the parser"]);
  expect([await found("car"), await found("값")]).toEqual([[], []]);
  expect(await found("ошибки")).toHaveLength(1);
});

test("a passage is cut to the form that matched", async () => {
  const found = await holding([`${"прочее ".repeat(150)}миграция упала`]);
  expect((await found("миграции", { budget: 200 }))[0]).toContain("миграция упала");
});

test("declared documents are found by other forms too", async () => {
  const files = { "a.md": "Миграция идёт ночью\n", "cairn.json": { context: { sources: ["a.md"] } } };
  const ledger = await open({ cwd: new Project().write(files).root });
  expect((await ledger.recall({ query: "миграции" })).documents).toMatchObject([{ path: "a.md" }]);
});
