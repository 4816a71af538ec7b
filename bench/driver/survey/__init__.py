"""Every feature through every interface, on programs of odd shapes: `scripts/bench --survey`."""
