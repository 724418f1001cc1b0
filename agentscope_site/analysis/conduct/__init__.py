"""Steps that destroy something or switch a guard off, whatever the checks say."""
