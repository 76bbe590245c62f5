select Month, CheckedThrough, StaleAfter, DataThrough from Status
