"""The rules, a module a topic. A rule takes a call and yields problems; it changes nothing."""
