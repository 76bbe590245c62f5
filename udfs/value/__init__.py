"""What each customer is worth: how often they buy, whether they have left, what they spend, and the shop's season."""
