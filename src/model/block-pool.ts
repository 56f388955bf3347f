// The memory that a large file is read into. Left to the garbage collector, each block would be taken from the system
// anew, and V8 would collect its whole heap for every 20 MB of them. So a load uses its blocks again.

/** Bytes of a file, and after them as much room again for the arrays that describe their records. */
interface Block {
  bytes: Buffer;
  /** Where that room's unused part starts, in the slab. */
  arraysFrom: number;
}

/** Blocks are cut from slabs, since V8 may collect at each large allocation. A page takes no memory until it is used. */
const SLAB_BLOCKS = 20;
const slabs = new WeakMap<ArrayBufferLike, Block[]>();

function blockOf({ buffer, byteOffset }: Buffer): Block | undefined {
  return slabs.get(buffer)?.[Math.floor((byteOffset * SLAB_BLOCKS) / buffer.byteLength)];
}

function newSlab(length: number): Block[] {
  const slab = Buffer.allocUnsafeSlow(SLAB_BLOCKS * 2 * length);
  const blocks = Array.from({ length: SLAB_BLOCKS }, (_, at) => ({
    bytes: slab.subarray(2 * at * length, (2 * at + 1) * length),
    arraysFrom: 0,
  }));
  slabs.set(slab.buffer, blocks);
  return blocks;
}

/** A block is overwritten once its reader has given it back and no batch keeps it. Whatever else outlives its chunk must be a copy. */
export class BlockPool {
  private readonly free: Block[] = [];
  private readonly reading = new Set<Block>();
  private readonly kept = new Set<Block>();

  /** Every call asks for the same length, a multiple of 8. The bytes are not cleared. */
  take(length: number): Buffer {
    if (this.free.length === 0) this.free.push(...newSlab(length));
    const block = this.free.pop() as Block;
    block.arraysFrom = block.bytes.byteOffset + length;
    this.reading.add(block);
    return block.bytes;
  }

  giveBack(bytes: Buffer): void {
    const block = blockOf(bytes);
    if (block && this.reading.delete(block) && !this.kept.has(block)) this.free.push(block);
  }

  /** Call it once the file that was being read is closed. */
  giveBackAll(): void {
    for (const { bytes } of this.reading) this.giveBack(bytes);
  }

  /** Keeps the block that these bytes lie in, if they lie in one, until `releaseKept`. */
  keep(bytes: Buffer): void {
    const block = blockOf(bytes);
    if (block) this.kept.add(block);
  }

  releaseKept(): void {
    for (const block of this.kept) if (!this.reading.has(block)) this.free.push(block);
    this.kept.clear();
  }
}

interface ArrayType<Numbers> {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Numbers;
  BYTES_PER_ELEMENT: number;
}

/** An array that lasts as long as these bytes do. It may hold old numbers. */
export function arrayBeside<Numbers>(bytes: Buffer, Type: ArrayType<Numbers>, length: number): Numbers {
  const size = Math.ceil((length * Type.BYTES_PER_ELEMENT) / 8) * 8;
  const block = blockOf(bytes);
  const hasRoom = block && block.arraysFrom + size <= block.bytes.byteOffset + 2 * block.bytes.length;
  if (!hasRoom) return new Type(new ArrayBuffer(size), 0, length);
  block.arraysFrom += size;
  return new Type(bytes.buffer, block.arraysFrom - size, length);
}
