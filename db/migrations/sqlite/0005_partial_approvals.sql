UPDATE audit SET outcome = 'approved'
WHERE type = 'request.partly_approved' AND seq IN (SELECT entry FROM decisions WHERE decision = 'approve');
