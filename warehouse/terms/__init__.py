"""The terms that both jobs share: a period, an outcome and an assignment."""
