// Checks T-SQL against the ANTLR grammar that @dbml/core carries. ANTLR's own parser needs a minute for our scripts,
// because it must choose one reading of an ambiguous grammar. To know that there is a reading, it is enough to follow
// every path through the grammar's state machine, and to remember where each rule can end.
import antlr from '../../node_modules/@dbml/core/lib/node_modules/antlr4/dist/antlr4.web.mjs';
import Lexer from '../../node_modules/@dbml/core/lib/parse/ANTLR/parsers/mssql/TSqlLexer.mjs';
import Parser from '../../node_modules/@dbml/core/lib/parse/ANTLR/parsers/mssql/TSqlParser.mjs';

const { atn } = new Parser(null);
/** In a set of next tokens, it means that the rule may end here. */
const EPSILON = -2;

/** Nothing for a batch that the grammar accepts, and otherwise the first token that no reading can take. */
export function syntaxError(batch) {
  const stream = new antlr.CommonTokenStream(new Lexer(new antlr.InputStream(batch)));
  stream.fill();
  const tokens = stream.tokens.filter(({ channel }) => channel === 0);
  const known = new Map();
  let furthest = 0;

  /** The positions at which the state's rule can end, when it is in that state before the token at `at`. */
  function ends(state, at) {
    furthest = Math.max(furthest, at);
    if (state === atn.ruleToStopState[state.ruleIndex]) return [at];
    const type = tokens[at]?.type;
    const next = atn.nextTokens(state);
    if (!next.contains(type) && !next.contains(EPSILON)) return [];
    const key = at * atn.states.length + state.stateNumber;
    if (!known.has(key)) {
      const found = state.transitions.flatMap((step) => {
        if (step.followState) return ends(step.target, at).flatMap((end) => ends(step.followState, end));
        // These include the conditions on precedence, which only choose between readings.
        if (step.isEpsilon) return ends(step.target, at);
        return step.matches(type, 1, atn.maxTokenType) ? ends(step.target, at + 1) : [];
      });
      known.set(key, [...new Set(found)]);
    }
    return known.get(key);
  }

  if (ends(atn.ruleToStartState[Parser.RULE_tsql_file], 0).includes(tokens.length)) return undefined;
  const { line, text } = tokens[furthest];
  return `"${text}" in line ${line} of: ${batch.trim().slice(0, 80)}`;
}
