"""One web page of a model, which needs no server. Python works out all that it can, and `page.js` shows it."""
