"""Results that people can see and share: the monthly report, a rider's picture, and exports."""
