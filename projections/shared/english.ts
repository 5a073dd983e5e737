// What a stemmer does not know about English.

export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could did do
  does doing done during each for from had has have having he her here hers herself him himself his how i if in
  into is it its itself just many me might more most much my myself no nor not of on once only or other our ours
  own she should so some such than that the their theirs them themselves then there these they this those
  through to too until us very was we were what when where which while who whom whose why will with would you
  your yours yourself`.split(/\s+/),
);

/** Irregular forms, each after its base. Those that are also other words, such as "bit" and "left", are left out. */
const IRREGULAR = `become became, begin began begun, break broke broken, bring brought, build built, buy bought,
  catch caught, child children, choose chose chosen, come came, deal dealt, draw drew drawn, drive drove driven,
  eat ate eaten, fall fell fallen, feed fed, feel felt, find found, fly flew flown, forget forgot forgotten,
  freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard,
  hide hid hidden, hold held, index indices, keep kept, know knew known, lead led, lose lost, make made,
  mean meant, meet met, override overrode overridden, overwrite overwrote overwritten, pay paid, person people,
  rebuild rebuilt, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent, show shown,
  sleep slept, speak spoke spoken, spend spent, stand stood, stick stuck, take took taken, teach taught, tell told,
  think thought, throw threw thrown, understand understood, undo undid undone, wake woke, win won,
  write wrote written`;

export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  IRREGULAR.split(/,\s+/).flatMap((entry) => {
    const [base = "", ...forms] = entry.split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);
