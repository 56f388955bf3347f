// The memory that a large file is read into. Left to the garbage collector, each block would be taken from the system
// anew, and V8 would collect its whole heap for every 20 MB of them. So a load uses its blocks again.

/** A buffer, and the arrays that describe the records in it. */
interface Block {
  bytes: Buffer;
  arrays: ArrayBuffer[];
  arraysInUse: number;
  isBeingRead: boolean;
}

const blocks = new WeakMap<ArrayBufferLike, Block>();

/**
 * A block is overwritten once its reader has given it back and no batch keeps it. Whatever else outlives its chunk must be a copy.
 * A block that is never given back is collected like any other buffer.
 */
export class BlockPool {
  private readonly free: Block[] = [];
  private readonly kept = new Set<Block>();

  /** Every call asks for the same length. The bytes are not cleared. */
  take(length: number): Buffer {
    const block = this.free.pop() ?? {
      bytes: Buffer.allocUnsafeSlow(length),
      arrays: [],
      arraysInUse: 0,
      isBeingRead: true,
    };
    block.arraysInUse = 0;
    block.isBeingRead = true;
    blocks.set(block.bytes.buffer, block);
    return block.bytes;
  }

  giveBack(bytes: Buffer): void {
    const block = blocks.get(bytes.buffer);
    if (!block) return;
    block.isBeingRead = false;
    if (!this.kept.has(block)) this.free.push(block);
  }

  /** Keeps the block that these bytes lie in, if they lie in one, until `releaseKept`. */
  keep(bytes: Buffer): void {
    const block = blocks.get(bytes.buffer);
    if (block) this.kept.add(block);
  }

  releaseKept(): void {
    for (const block of this.kept) if (!block.isBeingRead) this.free.push(block);
    this.kept.clear();
  }
}

interface ArrayType<Numbers> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Numbers;
  BYTES_PER_ELEMENT: number;
}

/** An array that lasts as long as these bytes do. It may hold old numbers. */
export function arrayBeside<Numbers>(bytes: Buffer, Type: ArrayType<Numbers>, length: number): Numbers {
  const size = length * Type.BYTES_PER_ELEMENT;
  const block = blocks.get(bytes.buffer);
  if (!block) return new Type(new ArrayBuffer(size), 0, length);
  const at = block.arraysInUse++;
  // The block's next records may need a little more.
  if (!block.arrays[at] || block.arrays[at].byteLength < size) block.arrays[at] = new ArrayBuffer(size + (size >> 3));
  return new Type(block.arrays[at], 0, length);
}
