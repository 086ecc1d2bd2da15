ALTER TABLE `credentials` ADD `created_by` text;--> statement-breakpoint
-- The audit entry that was written with a token or a link names its maker.
WITH made AS MATERIALIZED (
	SELECT seq, type, person, data FROM audit
	WHERE type IN ('token.added', 'user.added', 'user.password_reset')
)
UPDATE credentials SET created_by = (
	SELECT person FROM made
	WHERE CASE credentials.kind
		WHEN 'token' THEN type = 'token.added' AND data LIKE '%"token":"' || substr(credentials.hash, 1, 12) || '"%'
		ELSE type <> 'token.added' AND replace(data, '"email":"' || credentials.email || '"', '') <> data
	END
	ORDER BY seq DESC LIMIT 1
)
WHERE kind IN ('token', 'password');--> statement-breakpoint
UPDATE credentials SET expires_at = created_at
WHERE created_by <> email AND created_by NOT IN (SELECT email FROM users WHERE role = 'admin' AND revoked_at IS NULL);
