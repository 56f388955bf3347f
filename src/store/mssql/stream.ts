import type { Request } from 'mssql';
import { EtlError } from '../../core/errors.js';
import type { Cell, ResultSet } from '../database.js';
import type { Sql } from '../statement.js';
import type { Connection } from './connection.js';
import { columnNames, type ResultColumn, rowReader } from './values.js';

const PAGE_ROWS = 1000;

/** A result that is read from the network no faster than its pages are taken. */
export class RowStream {
  private readonly request: Request;
  private columns: string[] | undefined;
  private isTime: boolean[] = [];
  private page: Cell[][] = [];
  private error: unknown;
  private done = false;
  private stopping: Promise<void> | undefined;
  private wake = (): void => undefined;

  /** `after` runs once, when the connection is free again. */
  constructor(
    private readonly connection: Connection,
    sql: Sql,
    private readonly after: () => Promise<void>,
  ) {
    const { text, parameters } = connection.bind(sql);
    const request = connection.request(parameters);
    this.request = request;
    request.stream = true;
    let read = rowReader([]);
    request.on('recordset', (columns: ResultColumn[]) => {
      if (this.columns) this.error ??= new EtlError('The statement gave more than one result.');
      this.columns ??= columnNames(columns);
      this.isTime = columns.map(({ type }) => /date/.test(type?.declaration ?? ''));
      read = rowReader(columns);
      this.wake();
    });
    request.on('row', (row: unknown[]) => {
      if (this.stopping || this.error) return;
      try {
        if (this.page.push(read(row)) < PAGE_ROWS) return;
        request.pause();
      } catch (error) {
        this.error = error;
      }
      this.wake();
    });
    request.on('error', (error: unknown) => {
      this.error ??= error;
      this.wake();
    });
    request.on('done', () => {
      this.done = true;
      this.wake();
    });
    void request.query(text);
  }

  /** Waits for the first page, so that a statement which fails at once fails here. */
  async result(): Promise<ResultSet> {
    await this.fill();
    return { columns: this.columns ?? [], isTime: this.isTime, pages: this.pages() };
  }

  /** Frees the connection, and cancels the statement if it still runs. Never throws. */
  stop(): Promise<void> {
    this.stopping ??= (async () => {
      if (!this.done) {
        this.request.cancel();
        this.request.resume();
      }
      while (!this.done && this.connection.alive) await this.nextEvent();
      await this.after();
    })();
    return this.stopping;
  }

  private async *pages(): AsyncGenerator<Cell[][]> {
    try {
      for (;;) {
        if (this.stopping) throw new Error('A result was read after the next call on its database.');
        await this.fill();
        const { page, done } = this;
        this.page = [];
        if (!done) this.request.resume();
        if (page.length > 0) yield page;
        if (done) return;
      }
    } finally {
      await this.stop();
    }
  }

  private async fill(): Promise<void> {
    while (!this.done && !this.error && this.page.length < PAGE_ROWS) await this.nextEvent();
    if (!this.error) return;
    const failure = await this.connection.failure(this.error);
    await this.stop();
    throw failure;
  }

  /** Resolves when the request has a full page, an error or its end. */
  private nextEvent(): Promise<void> {
    return new Promise((resolve) => {
      const earlier = this.wake;
      this.wake = () => {
        this.wake = () => undefined;
        earlier();
        resolve();
      };
    });
  }
}
