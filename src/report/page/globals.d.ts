/** Defined by chart.js, whose script comes before the page's own. */
declare const Chart: typeof import('chart.js').Chart;
