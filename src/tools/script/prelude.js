// All that a script can call. protocol.rs has the other side of each message.

/**
 * @typedef {object} Host
 * @property {(line: string) => void} say
 * @property {() => string} hear
 * @property {(text: string) => string} encode
 * @property {(data: string) => string | undefined} decode
 *
 * @typedef {{id: number, now: number, status: number?, error: string?, list: string[]?, next: string?}} Told
 * @typedef {Told & {body: any}} Reply
 * @typedef {Record<string, any>} Arguments
 */

(function setUp(/** @type {Host} */ host, /** @type {string} */ start) {
  "use strict";

  /** How many pages of an open list are read before a write may shift them. */
  const READ_AHEAD = 100;
  /** @type {{parse: Function, stringify: Function, rawJSON: (text: string) => object}} */
  const { parse, stringify, rawJSON } = /** @type {any} */ (JSON);
  const { seed, now: began } = parse(start);
  const say = (/** @type {object | string} */ message) => host.say(stringify(message));

  // The clock moves only when the script is told something, and chance has a seed, so a resumed run is the same run.

  let now = began;
  globalThis.Date = new Proxy(Date, {
    construct: (target, values, as) => Reflect.construct(target, values.length ? values : [now], as),
    apply: (target) => String(new target(now)),
  });
  Date.now = () => now;
  Object.defineProperty(globalThis, "performance", { value: { now: () => now - began } });

  let state = BigInt(`0x${seed}`) | 1n;
  Math.random = () => {
    // A multiplicative generator modulo 2^128, of which the top 53 bits are used.
    state = BigInt.asUintN(128, state * 0xda942042e4dd58b5n);
    return Number(state >> 75n) / 2 ** 53;
  };

  // Numbers go out as they came in, or not at all.

  /** @type {Set<number>} */
  const rounded = new Set();
  const digitsOf = (/** @type {string} */ number) => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

  /** @type {(key: string, value: unknown, context: {source: string}) => unknown} */
  function exactly(_, value, { source }) {
    if (typeof value !== "number" || source.length <= 15) return value;
    if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
    const digits = digitsOf(source);
    const spellings = [String(value), value.toPrecision(Math.min(digits.length || 1, 17))];
    if (!spellings.map(digitsOf).includes(digits)) rounded.add(value);
    return value;
  }

  Object.defineProperty(BigInt.prototype, "toJSON", {
    value() {
      return rawJSON(String(this));
    },
  });

  /** @type {(key: string, value: unknown) => unknown} */
  function faithfully(key, value) {
    const name = key ? `\`${key}\`` : "The value";
    if (typeof value === "number") {
      if (!Number.isFinite(value)) throw new RangeError(`${name} is ${value}, which JSON cannot hold.`);
      if (Math.abs(value) > Number.MAX_SAFE_INTEGER || rounded.has(value)) {
        throw new RangeError(`${name} may have been rounded to ${value}. Use a BigInt, or JSON.rawJSON("digits").`);
      }
    }
    if (value instanceof Promise) throw new TypeError(`${name} is a promise. Await it first.`);
    if (value instanceof Error) return { ...value, message: value.message };
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  }

  // Calls.

  /** @type {Map<number, (reply: Reply) => void>} */
  const waiting = new Map();
  let lastId = 0;

  /** @type {(kind: string, fields: object) => Promise<Reply>} */
  function ask(kind, fields) {
    say({ [kind]: { id: ++lastId, ...fields } });
    return new Promise((resolve) => waiting.set(lastId, resolve));
  }

  /** @type {(head: string, text: string, isExacting: boolean) => void} */
  function tell(head, text, isExacting) {
    const reply = parse(head);
    try {
      reply.body = text ? parse(text, isExacting ? exactly : undefined) : null;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      reply.body = text;
    }
    now = Math.max(now, reply.now);
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  }

  /** @type {(error: any) => number | null} */
  const lineOf = (error) => Number(/\bscript:(\d+)/.exec(error?.stack)?.[1]) || null;

  /**
   * An error of `site`, which was made where the script called, since no stack leads back through an await.
   * @type {(site: Error, message: string, fields?: object) => Error}
   */
  const errorAt = (site, message, fields) => Object.assign(site, { message, line: lineOf(site) }, fields);

  /** @type {(id: unknown, given: unknown) => string} */
  function argumentsOf(id, given) {
    if (typeof id !== "string" || typeof (given ?? {}) !== "object" || Array.isArray(given)) {
      throw new TypeError("A call takes an operation's id, and then {params, body}.");
    }
    const { params, ...rest } = /** @type {Arguments} */ (given ?? {});
    // As null, a filter that is undefined is refused on a write, which it would widen.
    const isPlain = params?.constructor === Object;
    const named = isPlain && Object.entries(params).map(([name, value]) => [name, value ?? null]);
    return stringify({ params: named ? Object.fromEntries(named) : params, ...rest }, faithfully);
  }

  /** @type {(id: string, json: string, site: Error) => Promise<Reply>} */
  async function request(id, json, site) {
    const reply = await ask("call", { operation_id: id.toWellFormed(), arguments: json });
    if (reply.error === null) return reply;
    throw errorAt(site, reply.error, { status: reply.status, body: reply.body });
  }

  /** @type {(id: string, given?: Arguments) => Promise<unknown>} */
  async function call(id, given) {
    const [site, json] = [new Error(), argumentsOf(id, given)];
    // Closing the issues of one page would move the next page's first issues onto it, and they would be skipped.
    if (open.size && writes(id)) await Promise.all([...open].map((list) => list.readAhead()));
    return (await request(id, json, site)).body;
  }

  /** @type {(id: string) => boolean} */
  function writes(id) {
    say({ writes: id.toWellFormed() });
    return parse(host.hear());
  }

  // Lists.

  /** @type {Set<List>} */
  const open = new Set();

  class List {
    /** @type {unknown[][]} */
    pages = [];
    /** @type {Set<string>} */
    asked = new Set();
    /** @type {Promise<void> | undefined} */
    reading;
    /** @type {Promise<void> | undefined} */
    readingAhead;
    /** @type {unknown} */
    fault;
    /** The two ends of the latest page. */
    ends = "";

    constructor(/** @type {string} */ id, /** @type {Arguments | undefined} */ given) {
      this.id = id;
      this.given = given;
      this.site = new Error();
      /** @type {string | null} */
      this.next = argumentsOf(id, given);
    }

    async *items() {
      open.add(this);
      try {
        while (this.pages.length || this.next) {
          if (!this.pages.length) await this.read();
          for (const item of this.pages.shift() ?? []) yield item;
        }
        if (this.fault) throw this.fault;
      } finally {
        open.delete(this);
      }
    }

    /** Reads one more page. A fault waits until the pages before it have been given. */
    read() {
      return (this.reading ??= this.readPage()
        .catch((fault) => this.end(fault))
        .finally(() => (this.reading = undefined)));
    }

    async readPage() {
      const json = String(this.next);
      if (this.asked.has(json)) throw errorAt(this.site, `The pages of ${this.id} go round in a loop.`);
      this.asked.add(json);
      const { body, list, next } = await request(this.id, json, this.site);
      const items = body === null ? [] : list?.reduce((value, name) => value?.[name] ?? [], body);
      if (!Array.isArray(items)) throw errorAt(this.site, `${this.id} did not answer with one list. Use call().`);
      // With `fields`, different pages may look alike.
      const ends = items.length && !this.given?.fields ? stringify([items[0], items.at(-1)]) : "";
      if (ends && ends === this.ends) throw errorAt(this.site, `${this.id} gave the same page again.`);
      this.ends = ends;
      this.pages.push(items);
      const rest = next && parse(next, exactly);
      if (rest?.page_error) throw errorAt(this.site, rest.page_error);
      this.next = rest && argumentsOf(this.id, { ...this.given, ...rest });
    }

    readAhead() {
      return (this.readingAhead ??= (async () => {
        while (this.next && this.pages.length < READ_AHEAD) await this.read();
        if (this.next) this.end(errorAt(this.site, "Writes may have shifted this list. Collect its items first."));
      })());
    }

    end(/** @type {unknown} */ fault) {
      [this.next, this.fault] = [null, fault];
    }
  }

  // The rest.

  /** @type {(value: unknown) => string} */
  function shown(value) {
    try {
      return typeof value !== "object" || value instanceof Error ? String(value) : stringify(value, faithfully);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  /** @type {(...values: unknown[]) => void} */
  const log = (...values) => say({ log: values.map(shown).join(" ").slice(0, 8000).toWellFormed() });

  /** @type {(error: any) => void} */
  function fail(error) {
    const message = error?.name === "Error" ? String(error.message) : shown(error);
    say({ threw: { message: message.slice(0, 8000).toWellFormed(), line: lineOf(error) } });
  }

  Object.assign(globalThis, {
    call,
    items: (/** @type {string} */ id, /** @type {Arguments} */ given) => new List(id, given).items(),
    sleep: (/** @type {number} */ ms) =>
      ask("sleep", { ms: Math.min(Math.max(Math.ceil(ms) || 0, 0), 2 ** 31) }).then(() => {}),
    console: { log, info: log, warn: log, error: log, debug: log },
    toBase64: (/** @type {string} */ text) => host.encode(text),
    fromBase64(/** @type {string} */ data) {
      const text = host.decode(data);
      if (text === undefined) throw new TypeError("This is not the base64 of UTF-8 text.");
      return text;
    },
  });

  /** @type {Map<unknown, unknown>} */
  const unhandled = new Map();
  let hasReturned = false;

  Object.defineProperty(globalThis, "__noteRejection", {
    /** @type {(promise: unknown, error: unknown, isHandled: boolean) => void} */
    value: (promise, error, isHandled) => void (isHandled ? unhandled.delete(promise) : unhandled.set(promise, error)),
  });

  /** Ends a turn. Once the script has returned, nothing will catch what it left to fail. */
  function rest() {
    for (const [promise, error] of hasReturned ? unhandled : []) {
      log(`Line ${lineOf(error) ?? "?"} failed, and was not awaited:`, error);
      unhandled.delete(promise);
    }
    say("idle");
  }

  /** @type {(script: () => Promise<unknown>) => void} */
  function run(script) {
    (async () => {
      say({ returned: stringify(await script(), faithfully) ?? "null" });
      hasReturned = true;
    })().catch(fail);
  }

  return { start: run, fail, tell, rest };
});
