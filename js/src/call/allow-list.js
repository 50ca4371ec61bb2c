import { platform } from "#platform";
import { NAMED_PLACES } from "../policy.js";
import { LOCAL, schemeOf, spellings } from "./locations.js";

/** More than a client, a proxy and a server do between them. */
const MOST_DECODINGS = 8;
// Stores differ on what a dot segment means. Parsers drop the blanks around a segment, and servers
// what follows a semicolon. Some clients read "::" as a chain of stores, and NUL as the end.
const AMBIGUOUS = /[/\\][\s\0- \x85]*\.\.?[\s\0- \x85]*([/\\?#;]|$)|::|\0/;
const FILE_URL = /^file:(\/\/)?/i;
const utf8 = new TextDecoder();

/** A set of allowed places. Each covers itself and everything below it, by whole path segments. */
export class AllowList {
  #places;
  /** The `file:` URLs that the policy itself lists. */
  #fileUrls;
  /** @type {Promise<(string | null)[]> | undefined} */
  #realPlaces;

  /**
   * @param {string[]} places From a policy.
   * @param {string[]} named What `NAMED_PLACES` stands for.
   */
  constructor(places, named) {
    this.#places = places
      .flatMap((place) => (place === NAMED_PLACES ? named.flatMap(spellings) : place && platform.absolute(place)))
      .filter(Boolean);
    this.#fileUrls = places.filter((place) => FILE_URL.test(place));
  }

  /**
   * Returns an allowed path in the form in which to use it, which for a local one is without
   * symbolic links. Returns null for any other.
   *
   * @param {string} path
   * @param {"follow" | "entry"} mode Creating or deleting acts on a link, not on its target.
   * @returns {Promise<string | null>}
   */
  async check(path, mode) {
    if (schemeOf(path) !== LOCAL) {
      const covers = (/** @type {string} */ place) => {
        const rest = below(lowerScheme(path), lowerScheme(place));
        return schemeOf(place) !== LOCAL && rest !== null && !isAmbiguous(rest);
      };
      return this.#places.some(covers) ? path : null;
    }
    const { local } = platform;
    // A browser has no disk. There, local paths are the caller's store's, and are judged as URLs are.
    if (!local) return this.#fileUrls.some((place) => coversByText(place, path)) ? path : null;
    const places = this.#places.filter((place) => schemeOf(place) === LOCAL);
    if (places.length === 0) return null;
    this.#realPlaces ??= Promise.all(places.map((place) => local.realPath(place, "follow")));
    const [real, realPlaces] = await Promise.all([local.realPath(path, mode), this.#realPlaces]);
    return real && realPlaces.some((place) => place && below(real, place) !== null) ? real : null;
  }
}

/**
 * @param {string} place A `file:` URL.
 * @param {string} path A local one.
 */
function coversByText(place, path) {
  /** @param {string} location */
  const rooted = (location) => location.replace(FILE_URL, "").replace(/^\/?/, "/");
  const rest = below(rooted(path), rooted(place));
  return rest !== null && !isAmbiguous(rest);
}

/** @param {string} url */
function lowerScheme(url) {
  return url.replace(/^[^:]*/, (scheme) => scheme.toLowerCase());
}

/**
 * Returns what follows a place in a path, if the place ends at a whole segment.
 *
 * @param {string} path
 * @param {string} place
 */
function below(path, place) {
  const prefix = place.replace(/\/$/, "");
  const rest = path.slice(prefix.length);
  return path.startsWith(prefix) && (rest === "" || rest.startsWith("/")) ? rest : null;
}

/**
 * Whether some client, proxy or server could take a URL's path to lead elsewhere. Keys are opaque,
 * so we refuse and never clean.
 *
 * @param {string} path
 */
function isAmbiguous(path) {
  let text = path;
  for (let round = 0; round <= MOST_DECODINGS; round++) {
    const decoded = text.replace(/[\t\r\n]/g, "").replace(/(%[0-9a-f]{2})+/gi, decodeEscapes);
    if (decoded === text) return AMBIGUOUS.test(text);
    text = decoded;
  }
  return true;
}

/**
 * Unlike `decodeURIComponent`, it takes bytes that are not UTF-8.
 *
 * @param {string} escapes
 */
function decodeEscapes(escapes) {
  const digits = escapes.split("%").slice(1);
  return utf8.decode(Uint8Array.from(digits, (hex) => Number.parseInt(hex, 16)));
}
