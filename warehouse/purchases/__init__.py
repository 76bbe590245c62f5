"""The facts that every job shares: customers, categories, purchases, and which days are whole."""
