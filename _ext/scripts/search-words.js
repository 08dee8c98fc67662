// Turn text into the terms that the search compares, and guess at a word that the book lacks.
"use strict";

const Words = (() => {
  // Lunr drops these, but "least squares" and "one versus all" need them.
  const KEPT = new Set(["least", "all", "not", "no", "own", "which"]);
  // These say that a question is being asked, and not what it is about.
  const IDLE = new Set(
    `actually bishop bishops book bother chapter come comes define definition describe doing done
    explain explained explanation gets getting give gives happen happens help instead
    intuition intuitive intuitively know make makes matter need please prml purpose really show take
    tell thing understand use used using want way work works`.split(/\s+/),
  );
  // The stemmer would merge "generative" with "general", and part "classifier" from "classify".
  const OWN_STEMS = [
    [/^generative/, "generative"],
    [/^generaliz/, "generalize"],
    [/^discriminative/, "discriminative"],
    [/^marginal/, "marginal"],
    [/^derivative/, "derivative"],
    [/^normaliz/, "normalize"],
    [/^standardiz/, "standardize"],
    [/^sensitivit/, "sensitivity"],
    [/^specificit/, "specificity"],
    [/^reference/, "reference"],
    [/^fixed/, "fixed"],
    [/^classif/, "classify"],
    [/^exactly/, "exact"],
    [/^linearly/, "linear"],
    [/^matrices/, "matrix"],
    [/^(?:chose|chosen|choice)$/, "choos"],
    [/^versus/, "vs"],
  ];
  const GREEK = { α: "alpha", η: "eta", κ: "kappa", λ: "lambda", π: "pi", σ: "sigma", φ: "phi" };

  /** Names in code are words too: standard_errors_ and NaiveBayes each have two. */
  function split(text) {
    const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
    const spelt = spaced
      .replace(/\b(?:ca|wo|(\w+))n['’]t\b/g, "$1 not")
      .replace(/['’]s\b/g, "")
      .replace(/\b([a-z])_(\w)\b/g, "$1$2") // w_0 is typed as w0
      .replace(/[α-ω]/g, (letter) => ` ${GREEK[letter] ?? letter} `);
    return spelt.match(/\d+(?:\.\d+)+|[\p{L}\p{N}]+/gu) ?? [];
  }

  const stems = new Map();
  function stem(word) {
    if (!stems.has(word)) {
      const american = word.replace(/(?<=...)is(?=e|ing|ation)/, "iz"); // as the stemmer expects
      const own = OWN_STEMS.find(([pattern]) => pattern.test(american));
      stems.set(word, own?.[1] ?? lunr.stemmer(new lunr.Token(american)).toString());
    }
    return stems.get(word);
  }

  const matters = (word) => KEPT.has(word) || (!IDLE.has(word) && !!lunr.stopWordFilter(word));
  const terms = (text) => split(text).filter(matters).map(stem);
  const pairs = (list) => list.slice(1).map((term, i) => `${list[i]} ${term}`);

  /** What is left of a word by the usual slips of spelling: doubled letters, vowels, s for c. */
  const outline = (word) =>
    word
      .replace(/s$/, "")
      .replace(/[cz]/g, "s")
      .replace(/(.)\1/g, "$1")
      .replace(/(?<=.)[aeiouy]+/g, "a");

  /**
   * A function that gives the topic which a word may have been meant for, or nothing.
   * `topics` is a list of words, the likeliest first. A guess is `likely` if it is a technical
   * word, and the slip is of a kind that seldom makes another word. A short word with one
   * consonant changed often is another: profit, probit.
   */
  function speller(topics, isTechnical) {
    const all = lunr.TokenSet.fromArray([...topics].sort());
    const likeliest = (found) => topics.find((topic) => found.includes(topic));
    const near = (word, edits) => all.intersect(lunr.TokenSet.fromFuzzyString(word, edits));
    const letters = (word) => [...word].sort().join("");

    return (word) => {
      if (word.length < 4 || /\d/.test(word)) return undefined;
      const close = near(word, 1).toArray();
      const further = word.length > 7 ? near(word, 2).toArray() : [];
      const completed = topics.filter((topic) => topic.startsWith(word));
      const isSwap = (topic) => letters(topic) === letters(word);
      const soundsAlike = (topic) => outline(topic) === outline(word);
      const isSlip = (topic) =>
        word.length > 7 || topic.length > word.length || soundsAlike(topic) || isSwap(topic);
      const slips = [...close.filter(isSlip), ...further.filter(soundsAlike)]
        .filter((topic) => topic[0] === word[0] && (topic.length > 5 || isSwap(topic)))
        .filter(isTechnical);
      const meant = [slips, close, completed, further].map(likeliest).find(Boolean);
      return meant && { meant, likely: slips.length > 0 };
    };
  }

  return { split, stem, matters, terms, pairs, speller };
})();
