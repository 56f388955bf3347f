export const BANNER = 'Windows SharePoint Services HTTP log file';
export const BANNER_BYTES = 300;

export const GUID_BYTES = 36;
export const TIME_AT = GUID_BYTES + 1;
/** `<GUID> NUL <HH:MM:SS> NUL`, which opens the text of every record. */
export const ANCHOR_BYTES = TIME_AT + 9;
export const MAX_HEADER_BYTES = 128;
/** Separator and padding between one record's last field and the next header. */
export const MAX_PADDING = 16;
/** The byte that SharePoint's processing puts in place of the NUL after the site URL. */
export const PROCESSED_MARK = 0x26;

/** The length block. `lengths` holds the position of each u16, in the order of `TEXT_COLUMNS`. */
export const BLOCK = { size: 24, lengths: [0, 2, 4, 14, 16, 18, 20, 22], bytes: 8, status: 12, flags: -4 } as const;

export const MAX_FIELD_BYTES = 0xffff;
/** From a record's site GUID to the byte after its last field. */
export const MAX_RECORD_BYTES = ANCHOR_BYTES + GUID_BYTES + BLOCK.lengths.length * (MAX_FIELD_BYTES + 1);

/** Where a record's header keeps its numbers. */
export interface RecordShape {
  /** The version of Windows SharePoint Services. Records of 3 end with a web GUID and a command. */
  version: 2 | 3;
  headerBytes: number;
  /** The length block's position in the header. */
  blockAt: number;
}

/** What was proven about one file. */
export interface Layout extends RecordShape {
  /** Where the first record's header starts. */
  start: number;
  /** Exactly one NUL follows each record's last field, so a record without it is damaged. */
  finalSeparator: boolean;
  /** Padding may hold other bytes than zero, so a few of them at the file's end are no cut record. */
  noisyPadding: boolean;
}

/** The shapes that are published or likely. They only break ties: any other can be proven as well. */
export const KNOWN_SHAPES: readonly RecordShape[] = [
  { version: 3, headerBytes: 50, blockAt: 11 },
  { version: 3, headerBytes: 50, blockAt: 12 },
  { version: 2, headerBytes: 38, blockAt: 8 },
  { version: 2, headerBytes: 42, blockAt: 12 },
];

/** The distance from the length block to the site GUID. */
export function blockDistance(shape: RecordShape): number {
  return shape.headerBytes - shape.blockAt;
}

/** The most bytes that can lie between two records when no record is missing. */
export function longestGap(shape: RecordShape): number {
  return shape.headerBytes + MAX_PADDING;
}

export function describeLayout(shape: RecordShape): string {
  return `WSS ${shape.version}.0, ${shape.headerBytes}-byte header, length block at ${shape.blockAt}`;
}
