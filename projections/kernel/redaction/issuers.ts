// Finds the tokens that their issuers mark, most of them with a prefix.

import { eachMatch, type Span, spanOf } from "./span.js";
import { looksRandom } from "./values.js";

/** Nothing shorter looks random, so shorter words are skipped unread. */
const MIN_TOKEN_LENGTH = 16;
const MIN_UNUSUAL = 4;
const SPACE = 32;

/** Whatever follows one of these is a token. */
const CERTAIN = [
  String.raw`gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{22,}|glpat-[\w.-]{19,}\w`,
  String.raw`(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{19,}[\w-]`,
  String.raw`(?:xox[abeoprs]|xapp)-[A-Za-z\d-]{15,}|[sr]k_(?:live|test|prod)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/]{20,}`,
  String.raw`npm_[A-Za-z\d]{36}|pypi-AgE[\w-]{20,}|hf_[A-Za-z\d]{30,}|SG\.[\w-]{16,64}\.[\w-]{16,}`,
  String.raw`sk-(?:ant|proj|svcacct|admin)-[\w-]{16,}|sb_secret_[\w-]{20,}|AGE-SECRET-KEY-1[A-Z\d]{58}`,
  String.raw`(?:dapi|SK|key-)[\da-f]{32}\b|[\da-f]{32}-us\d{1,2}\b|pat[A-Za-z\d]{14}\.[\da-f]{64}|\d{8,10}:AA[\w-]{33}`,
  String.raw`[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}|[\w~.]{3}\dQ~[\w~.-]{31,}|dt0c01\.\w{24}\.\w{64}|LTAI[A-Za-z\d]{16,20}\b`,
  String.raw`(?:NRAK|API)-[A-Z\d]{26,27}\b|A3-[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}|shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,}|EAA[AMC][\w-]{57,}`,
];

/** Names in code may start with these too, so the rest must look random. */
const PREFIXES = [
  // Code hosts and package registries
  "gl(?:dt|rt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-|GR1348941|ATATT3|ATBB|rubygems_|dckr_[po]at_|CLOJARS_|AKCp|cmVmd|sgp_|sq[pau]_",
  // Clouds, hosting and databases
  String.raw`ABSK|bedrock-api-key-|GOCSPX-|1//0|do[opr]_v1_|fo1_|fm[12][ar]?_|nf[pcoub]_|vc[pciark]_|HRKU-|rnd_|sbp_|pscale_(?:tkn|pw|oauth)_|sha256~|v1\.0-|tk-us-|tskey-|pul-|pnu_`,
  // Secret stores
  String.raw`hv[sbr]\.|dp\.(?:pt|st|sa|ct|scim|audit)\.(?:[a-z_-]{2,35}\.)?|ops_(?=eyJ)`,
  // Models
  "sk-|sk_|gsk_|xai-|pplx-|r8_|api_org_|lsv2_|nvapi-|tvly-|pcsk_",
  // Monitoring
  "glsa_|glc_|eyJrIjoi|sntry[su]_|phx_|ico-",
  // Payments, mail and office tools
  "sq0(?:atp|csp)-|EZ[AT]K|FLWSECK[_-]|(?:shippo|duffel)_(?:live|test)_|xkeysib-|re_|lin_api_|ntn_|secret_|figd_|PMAK-|rdme_|p8e-|fio-u-|pat-(?:na|eu)1-",
];

const TOKEN = new RegExp(
  String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nt]|/bot))(?=[\w.:~/+-]{16})(?:${CERTAIN.join("|")}|(?<![\w-])(?:${PREFIXES.join("|")})(?<rest>[\w+/-]{18,}={0,2}))`,
  "g",
);
const JWT = /(?<![\w-])eyJ[\w-]{8,}\.(?:eyJ[\w-]{4,}\.[\w-]*|[\w-]*(?:\.[\w-]{8,}){3})/g;
const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks|webhook\.office\.com\/webhookb2)\/(?<secret>[\w@/-]{20,})/dg;

/** The next word that could be a token, as its start and end. It reads few characters of prose. */
export function candidateAfter(text: string, from: number): readonly [number, number] | null {
  for (let start = from; start + MIN_TOKEN_LENGTH <= text.length; ) {
    let at = start + MIN_TOKEN_LENGTH - 1;
    while (at >= start && text.charCodeAt(at) > SPACE) at--;
    if (at < start) {
      // Paths and names are long too, but have few digits and capitals.
      let unusual = 0;
      for (at = start; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (code <= SPACE) break;
        if ((code >= 48 && code <= 57) || (code >= 65 && code <= 90)) unusual++;
      }
      if (unusual >= MIN_UNUSUAL) return [start, at];
    }
    start = at + 1;
  }
  return null;
}

export function findIssued(text: string, found: Span[]): void {
  for (let word = candidateAfter(text, 0); word !== null; word = candidateAfter(text, word[1])) {
    const [offset] = word;
    for (const { kind, start, end } of tokensIn(text.slice(...word)))
      found.push({ kind, start: offset + start, end: offset + end });
  }
}

/** Names have words between their hyphens and underscores, and no mix of cases and digits. */
function isRandomRest(rest: string): boolean {
  return (
    looksRandom(rest) && (/[A-Za-z\d]{16}/.test(rest) || (/[a-z][A-Z]/.test(rest) && !/[a-z]{8}/.test(rest)))
  );
}

function tokensIn(word: string): Span[] {
  const found: Span[] = [];
  eachMatch(TOKEN, word, (match) => {
    const rest = match.groups?.rest;
    if (rest === undefined || isRandomRest(rest)) found.push(spanOf("token", match));
  });
  if (word.includes("eyJ")) eachMatch(JWT, word, (match) => found.push(spanOf("jwt", match)));
  if (word.includes("hook")) eachMatch(WEBHOOK, word, (match) => found.push(spanOf("webhook", match)));
  return found;
}
