/** From the script before the page's own. */
declare const Chart: typeof import('chart.js').Chart;
