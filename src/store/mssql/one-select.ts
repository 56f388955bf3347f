import { UsageError } from '../../core/errors.js';

/** Reserved words that start a statement or reach beyond the tables. None of them can be a bare name. */
const REFUSED = new Set(
  `ADD ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE DECLARE DELETE DENY DROP
  DUMP EXEC EXECUTE GOTO GRANT IF INSERT INTO KILL LINENO OPEN OPENDATASOURCE OPENQUERY OPENROWSET PRINT RAISERROR
  READTEXT RECONFIGURE RESTORE RETURN REVERT REVOKE ROLLBACK SAVE SET SETUSER SHUTDOWN TRUNCATE UPDATE UPDATETEXT
  WAITFOR WHILE WRITETEXT`.split(/\s+/),
);

/** What starts a statement, or changes something, although its words can be names or hints elsewhere. */
const REFUSED_PHRASES =
  / (NEXT VALUE FOR|(EN|DIS)ABLE TRIGGER|(END|MOVE|GET) CONVERSATION|SEND ON|MERGE (?!JOIN |UNION )\S+|USE (?!HINT \(|PLAN )\S+|(?<!ROWS? )FETCH) /;

const TOKEN =
  /\s+|--[^\r\n]*|\/\*|'(?:[^']|'')*'|"(?:[^"]|"")*"|\[(?:[^\]]|\]\])*\]|0x[\da-f]*|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[\p{L}_@#][\p{L}\p{Mn}\p{Nd}_@#$]*|./isuy;

/**
 * Words in upper case, punctuation, and `?` for each literal or quoted name. Comments nest, as on the server.
 * Returns nothing for an unclosed quote or comment, and for text that servers may split differently, such as `1DELETE` or `1EXEC`.
 */
function tokensOf(sql: string): string[] | undefined {
  const tokens: string[] = [];
  for (let at = 0; at < sql.length; ) {
    TOKEN.lastIndex = at;
    const [token] = TOKEN.exec(sql) as RegExpExecArray;
    at += token.length;
    if (token === '/*') {
      const mark = /\/\*|\*\//g;
      mark.lastIndex = at;
      for (let depth = 1; depth > 0; at = mark.lastIndex) {
        const found = mark.exec(sql);
        if (!found) return undefined;
        depth += found[0] === '/*' ? 1 : -1;
      }
    } else if (/^['"[]$/.test(token)) return undefined;
    // Servers differ on whether a lone carriage return ends a comment.
    else if (token.startsWith('--') && sql[at] === '\r' && sql[at + 1] !== '\n') return undefined;
    else if (/^\.?\d/.test(token) && /\p{L}/u.test(sql.charAt(at))) return undefined;
    else if (/^(['"[\d]|\.\d)/.test(token)) tokens.push('?');
    else if (!/^(\s|--)/.test(token)) tokens.push(token.toUpperCase());
  }
  return tokens;
}

/** T-SQL needs no semicolon, so a second statement shows only as an outer SELECT that no set operator leads to. */
function isOneStatement(tokens: string[]): boolean {
  let depth = 0;
  let selects = tokens[0] === '(' ? 1 : 0;
  for (const [index, token] of tokens.entries()) {
    if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (token === 'SELECT' && depth === 0 && !/^(UNION|ALL|EXCEPT|INTERSECT)$/.test(tokens[index - 1])) selects++;
    if (token === ';' || depth < 0) return false;
  }
  return selects <= 1 && tokens.includes('SELECT');
}

/** Throws unless the text is one SELECT that changes nothing. SQL Server has no read-only connections to enforce that. */
export function checkOneSelect(sql: string): void {
  const tokens = tokensOf(sql);
  if (!tokens)
    throw new UsageError('The query has an open quote, bracket or comment, or a number that runs into a word.');
  while (tokens[0] === ';') tokens.shift();
  while (tokens.at(-1) === ';') tokens.pop();
  const allowed =
    ['SELECT', 'WITH', '('].includes(tokens[0]) &&
    !tokens.some((token) => REFUSED.has(token)) &&
    !REFUSED_PHRASES.test(` ${tokens.join(' ')} `) &&
    isOneStatement(tokens);
  if (!allowed) throw new UsageError('query runs one SELECT, and nothing that changes a table or a file.');
}
