// Search the places of the book: sections, equations, figures, exercises and entries of the API.
// PLACES comes from _ext/search.py, and Stemmer and stopwords from Sphinx.
"use strict";

const Search = (() => {
  const MOST_RESULTS = 30;
  const MESSAGES = "docs/errors.html#";
  const KINDS = { eq: "equation", fig: "figure", ex: "exercise", sec: "section", prob: "problem" };
  const NUMBERED = /^(?:(eq|fig|ex|sec|prob)[a-z]*\.?|§)?\s*\(?(\d+(?:\.\d+)+[a-z]?)\)?\.?$/;

  const stemmer = new Stemmer();
  const stems = new Map();
  const stopping = new Set(stopwords);

  function stem(word) {
    if (!stems.has(word)) stems.set(word, stemmer.stemWord(word));
    return stems.get(word);
  }

  // Names in code are words too: standard_errors_ and NaiveBayes each have two.
  function words(text) {
    const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
    return spaced.match(/\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu) ?? [];
  }

  const stemmed = (text) => ` ${words(text).map(stem).join(" ")} `;
  const count = (text, part) => text.split(part).length - 1;

  function byNumber(place, query) {
    const [, kind, number] = query.toLowerCase().match(NUMBERED) ?? [];
    if (!number || number !== place.number.toLowerCase()) return 0;
    if (kind) return KINDS[kind] === place.kind ? 2000 : 0;
    const meant = query.includes("(") ? ["equation"] : ["equation", "section"];
    return 1000 + meant.indexOf(place.kind);
  }

  const byName = (place, query) => (place.url.endsWith(`#prml4.${query}`) ? 1000 : 0);

  function byInitials(place, query) {
    const initials = words(place.title).map((word) => word[0].replace(/\d/, "")).join("");
    const isChapterSection = place.kind === "section" && place.number;
    return isChapterSection && initials.length > 2 && initials === query.toLowerCase() ? 60 : 0;
  }

  // A pasted message holds the heading that quotes it, in which … stands for the parts that vary.
  function byQuotation(place, phrase) {
    if (place.kind !== "section") return 0;
    const pairs = place.title.split("…").flatMap((run) => {
      const list = words(run).map(stem);
      return list.slice(1).map((word, i) => ` ${list[i]} ${word} `);
    });
    const found = pairs.filter((pair) => phrase.includes(pair)).length;
    const isMessage = place.url.startsWith(MESSAGES);
    if (found < (isMessage ? 1 : 2) || found < 0.6 * pairs.length) return 0;
    return (isMessage && found > 1 ? 300 : 100) + (10 * found * found) / pairs.length;
  }

  function byWords(place, phrase, terms) {
    const [title, text] = [stemmed(place.title), stemmed(place.text)];
    // A long word may be only the start of one.
    const begun = terms.map((term) => (term.length > 3 ? ` ${term}` : ` ${term} `));
    if (!terms.length || !begun.every((term) => (title + text).includes(term))) return 0;
    const mentions = count(text, phrase);
    let score = 1 + (10 * begun.filter((term) => title.includes(term)).length) / terms.length;
    if (mentions) score += 10 + 3 * Math.log(mentions);
    if (title.includes(phrase)) score += 20 + (20 * phrase.length) / title.length;
    if (place.kind === "section") score += place.number && title.includes(phrase) ? 25 : 5;
    // Whoever asks for a feature in a few words wants the class that has it.
    const isFeature = terms.length > 1 && !title.includes(phrase);
    if (place.kind === "class" && isFeature) score += mentions ? 45 : 35;
    return place.kind === "figure" ? score / 2 : score; // its title is only its section's
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function result(place, phrase, terms) {
    const sentences = place.text.split(/(?<=[.?!])\s+|\n/);
    const having = (part) => sentences.find((sentence) => stemmed(sentence).includes(part));
    const sentence = having(phrase) ?? having(` ${terms[0]}`) ?? sentences[0];
    return element(
      "li",
      {},
      element("a", { href: place.url }, place.title),
      element("span", { className: "result-page" }, place.page),
      element("p", {}, sentence.length > 240 ? `${sentence.slice(0, 240)}…` : sentence),
    );
  }

  function results(query) {
    const phrase = stemmed(query);
    const terms = words(query).filter((word) => !stopping.has(word)).map(stem);
    const score = (place) =>
      byNumber(place, query) ||
      byName(place, query) ||
      byInitials(place, query) + byQuotation(place, phrase) + byWords(place, phrase, terms);
    const found = PLACES.map((place) => ({ place, score: score(place) }))
      .filter((match) => match.score > 0)
      .sort((a, b) => b.score - a.score);
    const shown = found.slice(0, MOST_RESULTS);
    const summary = found.length
      ? `Showing ${shown.length} of ${found.length}, best first.`
      : "Nothing has all of those words. Try fewer, or a number such as 4.97 or figure 4.6.";
    return [
      element("p", { role: "status" }, query ? summary : ""),
      element("ul", {}, ...shown.map(({ place }) => result(place, phrase, terms))),
    ];
  }

  const query = (new URLSearchParams(location.search).get("q") ?? "").trim();
  document.querySelectorAll("input[name=q]").forEach((input) => (input.value = query));
  document.getElementById("search-results").append(...results(query));
  if (!query) document.querySelector(".bd-search-container input").focus();

  return { results };
})();
