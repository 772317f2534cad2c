"""`rulespec ui`: a server on this computer, and in `web/` its page. It decides nothing about rules itself."""
