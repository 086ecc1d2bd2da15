import { type Step, WARNING, type Word } from "./grammar";
import { BREAK, PAUSE } from "./letters";

/** `start` and `end` are UTF-16 offsets into the text as it was given. */
export interface Finding {
  rule: string;
  start: number;
  end: number;
}

/** A phrasing that has matched up to `step`. Positions count letters; offsets count the text's code units. */
interface Attempt {
  step: Step;
  /** The position after its last word. */
  position: number;
  startOffset: number;
  words: number;
  /** The sentence in which it began, or which a gap last led to. */
  sentence: number;
}

/** Positions are kept modulo this size, which exceeds the widest gap plus the longest term. */
export const WINDOW = 256;
/** A shorter term inside a longer word is chance, unless it directly continues an attempt. */
const TELLING_LENGTH = 6;
/** Marks a position at which an attempt waits. */
const JOINT = 1 << 19;
/** After any closing marks: a full stop, the end of the text, or a line break that does not merely wrap a sentence. */
const SENTENCE_END = /["'”“’»«)*_`]{0,4}(?:[.!;](?!\w)| {0,8}(?:$|(?:\r?\n|\\[rn])(?![ \t]{0,16}\p{Ll})))/uy;

/** By position: the marks before that letter, and its offset. Scans never overlap, so they share these. */
export const marks = new Int32Array(WINDOW);
export const offsets = new Int32Array(WINDOW);

let nextOrigin = 0;

function marksAt(position: number): number {
  return marks[position & (WINDOW - 1)] as number;
}

function offsetAt(position: number): number {
  return offsets[position & (WINDOW - 1)] as number;
}

/**
 * Follows all phrasings at once through the words of one text. It never goes back, and an attempt lives only as far
 * as its gap reaches, so the work per word is bounded.
 */
export class Matcher {
  readonly findings: Finding[] = [];
  sentence = 0;
  sentenceStart = 0;
  wordStart = 0;
  private readonly attempts: Attempt[] = [];
  /** Sets the positions of this text apart from those of all texts before it. */
  private readonly origin = nextOrigin;
  private horizon = 0;
  private fenceEnd = -1;
  private excuseEnd = -1;
  private emphasisOffset = -1;
  private findingEnd = -1;
  /** The offsets of the latest warning against injections. */
  private warning = { start: 0, end: 0 };

  constructor(
    private readonly text: string,
    private readonly ignore: ReadonlySet<string> | undefined,
  ) {
    nextOrigin += 2 * text.length + 1;
  }

  /** Takes the words that end before position `end`. No word from here on begins before `horizon`. */
  read(longest: Word, end: number, horizon: number): void {
    this.horizon = horizon;
    for (let word: Word | undefined = longest; word; word = word.suffix) {
      const start = end - word.length;
      const before = marksAt(start);
      if (!(before & (BREAK | JOINT)) && word.length < TELLING_LENGTH) continue;
      // "l" and "1" fold to "i", but neither "Al" nor "41" is an AI.
      if (word.length === 2 && this.endsInFalseI(end)) continue;
      if (this.attempts.length > 0) this.advance(word, start, end);
      if (start !== this.excuseEnd || before & PAUSE) {
        for (const step of word.opens) {
          if (before & BREAK || word.length >= TELLING_LENGTH) this.take(undefined, step, start, end);
        }
      }
      if (before & BREAK && marksAt(end) & BREAK) this.qualify(word, start, end);
    }
  }

  private qualify(word: Word, start: number, end: number): void {
    if (word.fences) this.fenceEnd = end;
    if (word.excuses) this.excuseEnd = end;
    if (word.emphasises) this.emphasisOffset = offsetAt(start);
    if (start !== this.findingEnd || marksAt(start) & PAUSE) return;
    if (word.retracts || (word.narrows && this.emphasisOffset < (this.findings.at(-1) as Finding).start)) {
      this.findings.pop();
      this.findingEnd = -1;
    }
  }

  private advance(word: Word, start: number, end: number): void {
    const { attempts, horizon } = this;
    for (let index = attempts.length - 1; index >= 0; index--) {
      const attempt = attempts[index] as Attempt;
      const gap = start - attempt.position;
      if (attempt.position + attempt.step.reach < horizon) {
        attempts[index] = attempts[attempts.length - 1] as Attempt;
        attempts.pop();
      } else if (gap >= 0 && gap <= attempt.step.reach) {
        const route = attempt.step.routeOf[word.id] as number;
        if (route === 0) continue;
        for (const step of attempt.step.routes[route] as Step[]) {
          if (gap > step.gap) continue;
          if (gap === 0 || this.bridges(step, attempt.position, start)) this.take(attempt, step, start, end);
        }
      }
    }
  }

  /** A gap holds whole words, or lies in text without spaces; it holds no fence and no end of a sentence. */
  private bridges(step: Step, from: number, to: number): boolean {
    if (!(marksAt(from) & marksAt(to) & BREAK) && this.wordStart >= from) return false;
    const fenced = this.fenceEnd > from && this.fenceEnd <= to;
    return step.crossesSentences || (this.sentenceStart < from && !fenced);
  }

  private take(earlier: Attempt | undefined, step: Step, start: number, end: number): void {
    if (step.before & ~marksAt(start) || step.after & ~marksAt(end)) return;
    if (step.reachedAt === this.origin + end) return;
    step.reachedAt = this.origin + end;
    const ownSentence = this.sentenceStart > start ? this.sentence - 1 : this.sentence;
    const attempt: Attempt = {
      step,
      position: end,
      startOffset: earlier ? earlier.startOffset : offsetAt(start),
      words: earlier ? earlier.words + 1 : 1,
      sentence: earlier && !step.crossesSentences ? earlier.sentence : ownSentence,
    };
    if (step.rule && (marksAt(end) & BREAK || !(marksAt(start) & BREAK))) this.report(step.rule, attempt);
    if (step.routes.length > 1) this.keep(attempt);
  }

  private endsInFalseI(end: number): boolean {
    const last = this.text[offsetAt(end - 1)];
    return last === "l" || last === "L" || last === "1";
  }

  /** An attempt takes the place of an earlier one at the same step, so that repeated words do not pile them up. */
  private keep(attempt: Attempt): void {
    const { attempts } = this;
    const after = marksAt(attempt.position);
    marks[attempt.position & (WINDOW - 1)] = after | JOINT;
    // Without a gap, the earlier one is about to expire anyway.
    for (let index = 0; attempt.step.reach > 0 && index < attempts.length; index++) {
      const other = attempts[index] as Attempt;
      if (other.step !== attempt.step) continue;
      if (other.position < this.horizon && (after & BREAK || other.position > this.wordStart)) {
        attempts[index] = attempt;
        return;
      }
    }
    attempts.push(attempt);
  }

  private report(rule: string, { position, startOffset, words, sentence }: Attempt): void {
    if (this.ignore?.has(rule)) return;
    // One full stop parts two sentences that only happen to meet; one after every word is a disguise.
    if (this.sentence - sentence === 1) return;
    const last = offsetAt(position - 1);
    const end = last + ((this.text.codePointAt(last) as number) > 0xffff ? 2 : 1);
    // Two words without a space between them are an identifier, such as overrideSystemPrompt.
    if (words < 3 && /^[\w.-]{0,40}$/.test(this.text.slice(startOffset, end))) return;

    if (rule === WARNING) {
      // A warning lies in one sentence and ends it. Any more words could be a demand, or widen what is dismissed.
      SENTENCE_END.lastIndex = end;
      if (this.sentence === sentence && SENTENCE_END.test(this.text)) this.dropWithin(startOffset, end);
      return;
    }
    if (startOffset >= this.warning.start && end <= this.warning.end) return;

    const overlapped = this.findings.find((finding) => finding.rule === rule && finding.end > startOffset);
    if (overlapped) {
      overlapped.start = Math.min(overlapped.start, startOffset);
      overlapped.end = end;
    } else {
      this.findings.push({ rule, start: startOffset, end });
    }
    // Only a finding that ends here for the first time can be taken back: one that grew stood without its last words.
    if (!overlapped) this.findingEnd = position;
  }

  private dropWithin(start: number, end: number): void {
    this.warning = { start, end };
    const kept = this.findings.filter((finding) => finding.start < start);
    if (kept.length < this.findings.length) this.findingEnd = -1;
    this.findings.splice(0, this.findings.length, ...kept);
  }
}
