// The search page. A pasted message, a number, a name in code, a page's title or a term of the
// glossary leads, and search-ranking.js orders the rest. PLACES comes from _ext/search.py.
"use strict";

const Search = (() => {
  const { split, terms, pairs } = Words;
  const MOST_RESULTS = 30;
  const NOTHING =
    "Nothing has any of those words. Try others, or a number such as 4.97 or figure 4.6.";
  const MESSAGES = "docs/errors.html#";
  const CODE_NAME = /[\w.]*(?:_|[a-z][A-Z]|\w\.[a-zA-Z])[\w.]*/g;

  // What a word before a number may mean, the likeliest first.
  const ASKING = ["exercise", "problem", "drill", "question"];
  const KINDS = {
    "eq|eqn|equation|formula": ["equation"],
    "fig|figure": ["figure"],
    "sec|section": ["section"],
    "ex|exercise|solution": ASKING,
    "prob|problem": ["problem", ...ASKING],
    drill: ["drill"],
    "q|question": ["question", ...ASKING],
  };
  const NUMBER = /(?:\b([a-z]+)\.?\s*)??(\()?(p?\d+(?:\.\d+)*[a-z]?)\b/g;

  // Questions stand behind the places that teach, unless the reader asks for them.
  const WANTS_QUESTIONS = /\b(?:practi[cs]e|drill|quiz|question|exercise|problems|test my|exam\b)/i;
  const QUESTIONS = /^chapters\/(?:practice|exercises)\//;
  const WANTED = 1.2;

  const phrase = (text) => terms(text).join(" ");

  const byTerm = (query) =>
    PLACES.filter(({ teaches }) =>
      teaches.some(({ names }) => names.some((name) => phrase(name) === phrase(query))),
    );

  /** "Lab 5" and "4.3 exercises" each name a page by the start of its title. */
  function byPage(query) {
    const asked = terms(query.replace(/\bsection\b/i, "")).sort();
    if (asked.length < 2 || !/\d/.test(query)) return [];
    const start = (title) => terms(title).slice(0, asked.length).sort();
    const isPage = (place) => place.kind === "section" && !place.under;
    return PLACES.filter((place) => isPage(place) && `${start(place.title)}` === `${asked}`);
  }

  /** A message holds the heading that quotes it, in which … stands for the parts that vary. */
  function byQuotation(query) {
    const pasted = new Set(pairs(split(query)));
    const quotations = PLACES.filter(({ url }) => url.startsWith(MESSAGES)).map((place) => {
      const quoted = place.title.split("…").flatMap((run) => pairs(split(run)));
      const found = quoted.filter((pair) => pasted.has(pair)).length;
      return { place, found, share: found / quoted.length };
    });
    return quotations
      .filter(({ found, share }) => found > 1 && share >= 0.6)
      .sort((a, b) => b.found * b.share - a.found * a.share)
      .map(({ place }) => place);
  }

  function byNumber(query) {
    return [...query.toLowerCase().matchAll(NUMBER)].flatMap(([, word, bracket, digits]) => {
      const meaning = Object.keys(KINDS).find((words) => words.split("|").includes(word));
      const number = meaning && !digits.includes(".") ? `4.${digits}` : digits;
      const numbered = PLACES.filter((place) => place.number.toLowerCase() === number);
      const ofKind = (kind) => numbered.filter((place) => place.kind === kind);
      if (meaning) return KINDS[meaning].map(ofKind).find((found) => found.length) ?? [];
      const likeliest = bracket ? ["equation"] : ["section", "equation"];
      const asTyped = numbered.filter((place) => query.includes(place.number)); // 4.1A or 4.1a
      return [...likeliest.flatMap(ofKind), ...asTyped, ...numbered];
    });
  }

  const byName = (name) => PLACES.filter(({ url }) => url.endsWith(`.${name}`));

  function matches(query, guesses) {
    const words = split(query);
    const parts = Ranking.read(words, guesses);
    const names = query.match(CODE_NAME) ?? [];
    const wantsQuestions = WANTS_QUESTIONS.test(query);
    const weight = (place) => {
      if (wantsQuestions && QUESTIONS.test(place.url)) return WANTED;
      return names.length && !QUESTIONS.test(place.url) ? 1 : place.weight;
    };
    const pages = byPage(query);
    const numbered = byNumber(query);
    const isOneQuestion = ASKING.includes(numbered[0]?.kind);
    const leading = [
      ...byQuotation(query),
      ...(isOneQuestion ? [...numbered, ...pages] : [...pages, ...numbered]),
      ...names.flatMap(byName),
      ...byTerm(words.map((word) => guesses.get(word) ?? word).join(" ")),
    ];
    const places = [...new Set([...leading, ...Ranking.rank(parts, weight)])];
    return { places: places.slice(0, MOST_RESULTS), asked: Ranking.termsOf(parts) };
  }

  /**
   * The best places, with the guesses at spellings that were `used`, and those only `offered`.
   * A doubtful guess is used only if what was typed finds nothing. No guess pushes the best match
   * for what was typed below second place.
   */
  function find(query) {
    const [likely, doubtful] = [new Map(), new Map()];
    for (const word of split(query)) {
      const guess = Ranking.guess(word);
      if (guess) (guess.likely ? likely : doubtful).set(word, guess.meant);
    }
    const typed = matches(query, new Map());
    const [used, offered] = typed.places.length
      ? [likely, doubtful]
      : [new Map([...likely, ...doubtful]), new Map()];
    const { places, asked } = used.size ? matches(query, used) : typed;
    const leaders = [...places.slice(0, 1), ...typed.places.slice(0, 1)];
    return { places: [...new Set([...leaders, ...places])], asked, used, offered };
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** The definition of a term that the query names, or else the sentence that has most of it. */
  function snippet(place, asked) {
    const isAsked = (name) => terms(name).every((term) => asked.has(term));
    const term = place.teaches.find(({ names }) => names.some(isAsked));
    if (term) return `${term.names[0]}: ${term.definition}`;
    const share = (sentence) => new Set(terms(sentence).filter((t) => asked.has(t))).size;
    const sentences = place.text.split(/(?<=[.?!])\s+|\n/);
    const whole = sentences.filter((sentence) => /\S \S+ \S.*[.?!:]$/.test(sentence));
    const best = whole.sort((a, b) => share(b) - share(a))[0] ?? "";
    return best.length > 240 ? `${best.slice(0, 240)}…` : best;
  }

  function status(query, { places, used, offered }) {
    if (!query) return [];
    if (!places.length) {
      return [NOTHING];
    }
    const notes = [...used].map(
      ([typed, meant]) => `No page has “${typed}”, so these include “${meant}”. `,
    );
    if (offered.size) {
      const respelt = query.replace(/\p{L}+/gu, (word) => offered.get(word.toLowerCase()) ?? word);
      const link = element("a", { href: `?q=${encodeURIComponent(respelt)}` }, respelt);
      notes.push("Did you mean ", link, "? ");
    }
    return [...notes, `The best matches for “${query}”:`];
  }

  function results(query) {
    const found = find(query);
    const items = found.places.map((place) =>
      element(
        "li",
        {},
        element("a", { href: place.url }, place.title),
        element("span", { className: "result-page" }, place.page),
        element("p", {}, snippet(place, found.asked)),
      ),
    );
    return [element("p", { role: "status" }, ...status(query, found)), element("ul", {}, ...items)];
  }

  const query = (new URLSearchParams(location.search).get("q") ?? "").trim();
  document.querySelectorAll("input[name=q]").forEach((input) => (input.value = query));
  document.getElementById("search-results").append(...results(query));
  if (!query) document.querySelector(".bd-search-container input").focus();

  return { find, results };
})();
