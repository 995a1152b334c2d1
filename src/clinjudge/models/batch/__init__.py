"""Have requests answered later and in bulk: through files, or by a provider's batch service."""
