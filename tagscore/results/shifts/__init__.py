"""What broke on the last day: from daily counts to the table `shifts`."""
