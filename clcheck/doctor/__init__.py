"""What `clcheck doctor` looks at: the installed parts, and known faults run through each of them."""
