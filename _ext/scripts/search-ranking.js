// Rank the places of the book by the words of a query. A place earns credit for each word, most of
// all by being named for it. Rare words count most. PLACES and SYNONYMS come from _ext/search.py.
"use strict";

const Ranking = (() => {
  const { split, stem, matters, terms, pairs } = Words;

  // The credit for a word, by where a place has it. The text's rises towards 1 with repetition.
  const CREDIT = { name: 1.3, formula: 0.8, parent: 0.5, page: 0.2, pair: 0.3, translated: 0.85 };
  const COUNTS_AS = { name: 2, definition: 2, formula: 1, code: 0.2 }; // so many uses in the text
  const USUAL_LENGTH = 120; // of a place, in terms
  const USUAL_ON_PAGE = 10; // the places that have a term, on a page that is about it
  const ASIDE = 0.6; // the factor on a word that is commonplace, or in no heading and no term
  const LIGHT = new Set(terms("all not no one two vs against which")); // these count as ASIDE
  const COMMONPLACE = new Set(terms("choose pick select set look see find good better best stand"));
  const LEAST_IN_A_TERM = 2; // the importance of any word, within a term of the glossary
  const GUESSED = 0.7; // the importance of a guess, against a word that was typed

  const namesOf = (place) => [
    place.title.replace(/^Equation \S+/, "").replace(/^(?:\w+ )?P?\d+(?:\.\d+)+\w?/, ""),
    ...place.teaches.flatMap((term) => term.names),
    ...place.topics,
  ];

  function describe(place) {
    const names = namesOf(place).map(terms);
    const formulas = place.formulas.map(terms);
    const text = terms(place.text);
    const definitions = place.teaches.flatMap((term) => terms(term.definition));
    const counts = new Map();
    const count = (list, uses) =>
      list.forEach((term) => counts.set(term, (counts.get(term) ?? 0) + uses));
    count(text, 1);
    count([...new Set([...terms(place.title), ...names.flat()])], COUNTS_AS.name);
    count([...new Set(definitions)], COUNTS_AS.definition);
    count(formulas.flat(), COUNTS_AS.formula);
    count(terms(place.code), COUNTS_AS.code);
    return {
      place,
      names,
      formulas,
      counts,
      pairs: new Set([text, definitions, ...names, ...formulas].flatMap(pairs)),
      halfCredit: 1 + (0.5 * text.length) / USUAL_LENGTH, // the count that earns half the credit
    };
  }

  const entries = PLACES.map(describe);
  const byUrl = new Map(entries.map((entry) => [entry.place.url, entry]));
  const pageOf = (entry) => entry.place.url.split("#")[0];
  const pages = new Map(entries.map((entry) => [pageOf(entry), new Map()]));
  for (const entry of entries) {
    entry.onPage = pages.get(pageOf(entry)); // how many of the page's places have each term
    entry.counts.forEach((_, term) => entry.onPage.set(term, (entry.onPage.get(term) ?? 0) + 1));
  }
  const placesWith = new Map();
  for (const term of entries.flatMap((entry) => [...entry.counts.keys()])) {
    placesWith.set(term, (placesWith.get(term) ?? 0) + 1);
  }

  const translations = SYNONYMS.flatMap(([ours, ...others]) =>
    others.map((other) => ({ from: terms(other), to: terms(ours) })),
  ).filter(({ from, to }) => from.length && to.length);

  const glossaryNames = PLACES.flatMap((place) => place.teaches)
    .flatMap((term) => term.names)
    .map(terms);

  const topics = [...PLACES.flatMap(namesOf), ...PLACES.flatMap((place) => place.formulas)];
  const topicWords = new Set([...topics, ...SYNONYMS.flat()].flatMap(split).filter(matters));
  const topicTerms = new Set([...topicWords].map(stem));
  const frequency = (word) => placesWith.get(stem(word)) ?? 0;
  const glossaryTerms = new Set(glossaryNames.flat());
  const spell = Words.speller(
    [...topicWords].sort((a, b) => frequency(b) - frequency(a)),
    (word) => glossaryTerms.has(stem(word)),
  );

  const isKnown = (word) => !matters(word) || frequency(word) > 0 || topicTerms.has(stem(word));
  const guess = (word) => (isKnown(word) ? undefined : spell(word));

  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

  function importance(term) {
    if (LIGHT.has(term)) return ASIDE;
    const rarity = Math.log(PLACES.length / (5 + (placesWith.get(term) ?? 0)));
    return topicTerms.has(term) && !COMMONPLACE.has(term) ? rarity : ASIDE * rarity;
  }

  /** The parts of a query that spell out a phrase, wherever it occurs. */
  const runs = (parts, phrase) =>
    parts
      .map((_, start) => parts.slice(start, start + phrase.length))
      .filter((run) => phrase.every((term, i) => run[i]?.term === term));

  /** Each term of a query, with its importance and the ways in which the book might put it. */
  function read(words, guesses) {
    const parts = words.filter(matters).map((word) => {
      const term = stem(guesses.get(word) ?? word);
      const trust = guesses.has(word) ? GUESSED : 1;
      return { term, weight: importance(term), trust, wordings: [] };
    });
    for (const { from, to } of translations) {
      for (const part of runs(parts, from).flat()) part.wordings.push(to);
    }
    // A term of several words is one idea. "Logistic regression" should not outvote the word
    // beside it, nor "one versus one" count for nothing.
    for (const name of glossaryNames.filter((name) => name.length > 1)) {
      for (const part of runs(parts, name).flat()) {
        part.weight = Math.max(importance(part.term), LEAST_IN_A_TERM) / Math.sqrt(name.length);
      }
    }
    return parts.filter((part) => placesWith.has(part.term) || part.wordings.length);
  }

  const termsOf = (parts) => new Set(parts.flatMap((part) => [part.term, ...part.wordings.flat()]));

  /** How fully the query gives one of the names that have this term, from 0 to 1. */
  function named(names, term, asked) {
    const share = (name) =>
      sum(name.filter((word) => asked.has(word)).map(importance)) / sum(name.map(importance));
    return Math.max(0, ...names.filter((name) => name.includes(term)).map(share)) ** 1.5;
  }

  /** A subsection is also about whatever its section is. */
  function inherited(entry, term, asked) {
    const parent = byUrl.get(entry.place.under);
    if (!parent) return 0;
    return Math.max(named(parent.names, term, asked), 0.7 * inherited(parent, term, asked));
  }

  function credit(entry, term, asked) {
    const count = entry.counts.get(term) ?? 0;
    const byName = Math.max(
      CREDIT.name * named(entry.names, term, asked),
      CREDIT.formula * named(entry.formulas, term, asked),
      CREDIT.parent * inherited(entry, term, asked),
    );
    const nearby = entry.onPage.get(term) ?? 0; // a section seldom repeats its page's subject
    const byPage = (CREDIT.page * nearby) / (nearby + USUAL_ON_PAGE);
    return byName + byPage + count / (count + entry.halfCredit);
  }

  function score(entry, parts, asked) {
    const mean = (wording) =>
      sum(wording.map((term) => importance(term) * credit(entry, term, asked))) /
      sum(wording.map(importance));
    const isPaired = (i) => entry.pairs.has(`${parts[i]?.term} ${parts[i + 1]?.term}`);
    const credits = parts.map(({ term, wordings }, i) => {
      const paired = isPaired(i - 1) || isPaired(i) ? CREDIT.pair : 0;
      const translated = wordings.map((wording) => CREDIT.translated * mean(wording));
      return Math.max(credit(entry, term, asked) + paired, ...translated);
    });
    const weights = parts.map(({ weight, trust }) => weight * trust);
    // The root makes some credit for every word worth more than much credit for one.
    return sum(credits.map((earned, i) => weights[i] * Math.sqrt(earned))) ** 2;
  }

  /** The places that have any part of a query, the best first. */
  function rank(parts, weight) {
    const asked = termsOf(parts);
    return entries
      .filter((entry) => [...asked].some((term) => entry.counts.has(term)))
      .map((entry) => [entry.place, weight(entry.place) * score(entry, parts, asked)])
      .sort((a, b) => b[1] - a[1])
      .map(([place]) => place);
  }

  return { guess, read, termsOf, rank };
})();
