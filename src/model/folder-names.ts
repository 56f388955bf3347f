// The two kinds of folder that SharePoint makes: a web application's, named by its GUID (or by IIS, `W3SVC1`), and a day's.
import { readDays } from '../core/day.js';

export const GUID = /^\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?$/i;

const IIS_SITE = /^W3SVC\d+$/i;

/** Usage logs lie in a folder that is named by its GUID (or by IIS, `W3SVC1`), and IIS logs in one that is named by its number. */
export function isWebApplication(name: string): boolean {
  return GUID.test(name) || IIS_SITE.test(name);
}

/** Whether a folder's name is a web application's or a day's, and so can't be a front end's. */
export function isGuidOrDay(name: string): boolean {
  return isWebApplication(name) || readDays(name) !== undefined;
}
